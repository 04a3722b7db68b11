description: The control, in which clients hang up in mid-fetch and the disk is healthy
steps:
  - produce: { partition: orders-0, records: 1024 }
  - inject: { fault: client-reset, listener: plaintext }
  - inject: { fault: client-reset, listener: tls }
