description: One bit rots, the broker serves it, and only the client's CRC check notices
steps:
  - produce: { partition: orders-0, records: 2048 }
  - inject: { fault: flipped-bit, offset: 500 }
  - consume: { listener: plaintext }
  - consume: { listener: tls }
expect: [corrupt-bytes]
