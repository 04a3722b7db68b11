description: A bad block under the first batch header that a fetch reads
steps:
  - produce: { partition: orders-0, records: 2048 }
  - inject: { fault: unreadable-block, offset: 500, at: header }
  - consume: { from: 500 }
