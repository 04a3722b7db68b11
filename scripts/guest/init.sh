#!/busybox sh
# The guest's first process. It makes a writable copy of the host's root, starts Docker as a service
# would, runs /exchange/job.sh, and leaves that job's exit code in /exchange/status.
set -e

if [ "$1" != switched ]; then
  /busybox mkdir -p /bin /host /changes /new
  /busybox --install -s /bin
  for module in /modules/*; do insmod "$module"; done
  nine='-t 9p -o trans=virtio,version=9p2000.L,msize=512000'
  mount $nine,ro,cache=loose host /host
  mount -t tmpfs -o mode=755 tmpfs /changes
  mkdir /changes/upper /changes/work
  mount -t overlay -o lowerdir=/host,upperdir=/changes/upper,workdir=/changes/work overlay /new
  mkdir -p /new/exchange /new/usr/lib/modules
  mount $nine exchange /new/exchange
  mount --bind "/host$(cat /module-folder)" /new/usr/lib/modules
  cp /busybox /init /new/
  # Under a mere chroot, Docker's containers would find the wrong root.
  exec switch_root /new /bin/sh /init switched
fi

export PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t securityfs securityfs /sys/kernel/security
mount -t cgroup2 cgroup2 /sys/fs/cgroup
mount -t devtmpfs devtmpfs /dev
mkdir /dev/pts /dev/shm
ln -s /proc/self/fd /dev/fd
mount -t devpts devpts /dev/pts
mount -t tmpfs tmpfs /dev/shm
mount -t tmpfs tmpfs /run
ip link set lo up
modprobe --all virtio_blk crc32c_generic ext4 loop fuse

# The host's own runs and engine stay out of sight.
mkdir -p /disk /var/lib/docker /var/lib/sendfault /etc/docker
mount /dev/vda /disk
mkdir /disk/sendfault
mount --bind /disk/docker /var/lib/docker
mount --bind /disk/sendfault /var/lib/sendfault
echo '{}' >/etc/docker/daemon.json
dockerd --storage-driver=overlay2 --bridge=none --iptables=false >/exchange/dockerd.log 2>&1 &

status=0
sh /exchange/job.sh </dev/null || status=$?
echo $status >/exchange/status
/busybox poweroff -nf
