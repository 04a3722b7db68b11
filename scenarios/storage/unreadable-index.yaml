description: A bad block under a rolled segment's offset index
steps:
  - produce: { partition: orders-0, records: 2048 }
  # The broker keeps its indexes mapped, and mapped pages cannot be evicted.
  - stop: { on: 1 }
  - start
  - inject: { fault: unreadable-block, file: index, offset: 500 }
  - consume: { from: 500 }
