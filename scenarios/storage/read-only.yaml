description: The broker's only file system turns read-only
cluster:
  # A broker that crashed may come back only when its session has run out.
  properties: { broker.heartbeat.interval.ms: 500, broker.session.timeout.ms: 3000 }
steps:
  - produce: { partition: orders-0, records: 512 }
  - inject: { fault: read-only }
  - produce: { records: 1000000, rate: 4000, background: true }
  - wait: { for: reaction }
