description: A leader freezes for longer than its session, then wakes
cluster:
  brokers: 3
  controllers: 1
  properties:
    broker.heartbeat.interval.ms: 500
    broker.session.timeout.ms: 3000
    min.insync.replicas: 2
topics:
  orders: { replicas: 3 }
steps:
  - produce: { records: 1000000, rate: 1000, timeoutSeconds: 2, background: true }
  - wait: { for: acks, count: 20 }
  - inject: { fault: pause, on: leader }
  - wait: { for: new-leader }
  - wait: { for: acks, count: 5, seconds: 20 }
