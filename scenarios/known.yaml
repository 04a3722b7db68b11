# Defects of Apache's own releases. An entry labels a finding after its verdict, and never changes it.
# It matches versions from "from" up to but not including "before", and no harm beyond "impact".

# A disk error under sendfile is logged as a client's disconnect, at DEBUG.
- id: KAFKA-16304
  from: 3.9.0
  before: 4.5.0
  listener: plaintext
  syscall: sendfile64
  verdict: misclassified
  impact: [stalled]

# Over TLS the error is swallowed, and whatever was in the buffer is sent instead.
- id: KAFKA-21280
  from: 3.9.0
  before: 4.5.0
  listener: tls
  syscall: pread64
  verdict: silent
  impact: [stalled, corrupt-bytes]

# A bad block under a mapped index is logged as a JVM error that names no file and no disk.
- id: index-sigbus
  from: 3.9.0
  before: 4.5.0
  listener: null
  syscall: mmap
  errno: SIGBUS
  verdict: misclassified
  impact: [stalled, error-code]
