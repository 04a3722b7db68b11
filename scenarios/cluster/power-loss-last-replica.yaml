description: The last in-sync replica loses power, and acknowledged records go with it
cluster:
  brokers: 2
  controllers: 1
  properties:
    broker.heartbeat.interval.ms: 500
    broker.session.timeout.ms: 3000
    min.insync.replicas: 1
topics:
  orders: { replicas: 2 }
steps:
  - produce: { records: 256 }
  - stop: { on: follower }
  - wait: { for: out-of-sync }
  - produce: { records: 640 }
  - inject: { fault: power-loss, on: leader }
expect: [lost]
