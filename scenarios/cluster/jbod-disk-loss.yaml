description: One of a broker's two disks dies, and the other goes on serving
cluster:
  brokers: 2
  logDirs: 2
  properties:
    replica.high.watermark.checkpoint.interval.ms: 1000
    broker.heartbeat.interval.ms: 500
    broker.session.timeout.ms: 3000
topics:
  orders: { partitions: 4, replicas: 2 }
steps:
  - produce: { topic: orders, records: 1000000, rate: 1000, timeoutSeconds: 2, background: true }
  - wait: { for: acks, partition: orders-1, count: 5 }
  - inject: { fault: dead-disk, partition: orders-1, on: leader }
  - wait: { for: new-leader, partition: orders-1 }
  - wait: { for: acks, partition: orders-1, seconds: 10 }
