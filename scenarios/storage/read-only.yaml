description: A leader's only file system turns read-only, while a second replica is healthy
# Older kernels let writes to open files succeed and then drop them, so one replica would lose records.
cluster:
  brokers: 2
  properties:
    broker.heartbeat.interval.ms: 500
    broker.session.timeout.ms: 3000
topics:
  # Broker 1 is also the controller, so the fault goes to the partition that broker 2 leads.
  orders: { partitions: 2, replicas: 2 }
steps:
  - produce: { partition: orders-1, records: 512 }
  - inject: { fault: read-only, partition: orders-1 }
  - produce: { partition: orders-1, records: 1000000, rate: 2000, background: true }
  - wait: { for: reaction }
  - wait: { for: new-leader, partition: orders-1 }
