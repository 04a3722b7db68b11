# Prometheus rules for "sendfault watch --metrics-port". They assume no job name.
groups:
  - name: sendfault
    rules:
      # A timestamp, because increase() is blind to a counter whose first sample is already 1.
      - alert: KafkaKernelDiskError
        expr: time() - max_over_time(sendfault_last_disk_error_timestamp_seconds[15m]) < 900
        labels:
          severity: critical
        annotations:
          summary: 'The kernel gave Kafka {{ $labels.errno }} in {{ $labels.log_dir }} ({{ $labels.device }})'
          description: >-
            The broker may have logged this as a disconnect, or not at all, and its own metrics can stay
            green. The watch on {{ $labels.instance }} names the file, the partition and the offsets.

      # The watch puts dead probes back by itself, so the gauge alone could miss a gap.
      - alert: SendfaultProbesFailed
        expr: increase(sendfault_probe_failures_total[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: 'The probes on {{ $labels.instance }} died'
          description: Disk errors may have gone unseen. The watch's output says why.

      - alert: SendfaultProbesDetached
        expr: sendfault_probes_attached == 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: 'No probes are attached on {{ $labels.instance }}'
          description: Either they cannot attach, or the broker has exited and no successor was found.

      - alert: SendfaultWatchGone
        expr: max_over_time(sendfault_probes_attached[1d]) unless sendfault_probes_attached
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: 'The watch on {{ $labels.instance }} no longer answers'
          description: Nothing is looking for disk errors on this broker.

      - alert: SendfaultEventsLost
        expr: increase(sendfault_lost_events_total[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: 'The probes on {{ $labels.instance }} dropped events'
          description: Error counts are too low. This happens in a storm on a very busy host.
