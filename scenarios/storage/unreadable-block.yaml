description: One bad block in a rolled segment, fetched on each listener
steps:
  - produce: { partition: orders-0, records: 2048 }
  - inject: { fault: unreadable-block, partition: orders-0, offset: 500 }
  - consume: { partition: orders-0, listener: plaintext }
  - consume: { partition: orders-0, listener: tls }
