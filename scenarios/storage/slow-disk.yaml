description: One consumer's cold read on a slow disk holds up producers on its network thread
topics:
  orders: {}
  payments: { partitions: 6 }
steps:
  - produce: { partition: orders-0, records: 1008 }
  - produce: { topic: payments, records: 1000000, batchBytes: 1024, rate: 20, background: true }
  - wait: { for: acks, partition: payments-5, count: 3 }
  - inject: { fault: slow-disk, partition: orders-0, readMs: 500 }
  - consume: { partition: orders-0 }
