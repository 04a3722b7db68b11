description: As KAFKA-16304 was reported, a segment's tail is unreadable and a consumer keeps retrying
cluster: { logDirs: 2 }
steps:
  - produce: { partition: orders-0, records: 2048 }
  - inject: { fault: unreadable-block, offset: 800, at: tail }
  - consume: { listener: plaintext, attempts: 40 }
  - consume: { listener: tls, attempts: 40 }
