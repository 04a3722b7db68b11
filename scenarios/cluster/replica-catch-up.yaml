description: A follower catches up across its leader's bad block, in plaintext
cluster:
  brokers: 2
  replication: plaintext
  properties: { replica.fetch.backoff.ms: 250 }
topics:
  # The leader must take writes alone, whatever the broker's own setting is.
  orders: { replicas: 2, config: { min.insync.replicas: 1 } }
steps:
  - stop: { on: follower }
  - produce: { partition: orders-0, records: 2048 }
  - inject: { fault: unreadable-block, on: leader, offset: 700 }
  - start
  - wait: { for: kernel-errors, count: 3 }
