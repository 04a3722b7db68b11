description: The broker's only disk runs out of space
cluster:
  # A broker that crashed may come back only when its session has run out.
  properties: { broker.heartbeat.interval.ms: 500, broker.session.timeout.ms: 3000 }
steps:
  - produce: { partition: orders-0, records: 512 }
  - inject: { fault: disk-full }
  - produce: { records: 1000000, rate: 4000, background: true }
  - wait: { for: reaction }
