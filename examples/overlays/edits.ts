/** One change to a class of kafka-clients: `from` is replaced by `to`, where `$&` stands for `from`. */
export interface Edit {
  className: string;
  from: string;
  to: string;
}

const plaintextSend = {
  className: 'PlaintextTransportLayer',
  from: 'return fileChannel.transferTo(position, count, socketChannel);',
};

const recordsSend = {
  className: 'FileRecords',
  from: 'return (int) destChannel.transferFrom(channel, position, count);',
};

const storageException = 'org.apache.kafka.common.errors.KafkaStorageException';

export const overlays: Record<string, Edit> = {
  // A fix: after a failed send, read the same place. If that fails too, it was the disk.
  reread: {
    ...recordsSend,
    to: `try { $& } catch (IOException sendFailure) {
      try {
        channel.read(ByteBuffer.allocate(1), position);
      } catch (IOException readFailure) {
        throw new ${storageException}("Cannot read " + file + " at position " + position, readFailure);
      }
      throw sendFailure;
    }`,
  },

  // A fix: a failed read leaves the TLS buffer empty, instead of full of its earlier bytes.
  'no-stale-bytes': {
    className: 'SslTransportLayer',
    from: 'int bytesRead = fileChannel.read(fileChannelBuffer, pos);',
    to: `int bytesRead;
      try {
        bytesRead = fileChannel.read(fileChannelBuffer, pos);
      } catch (IOException readFailure) {
        fileChannelBuffer.limit(0);
        throw readFailure;
      }`,
  },

  // A bad fix: every failed send is put down to the disk, also when the client has just left.
  'blame-disk': {
    ...recordsSend,
    to: `try { $& } catch (IOException failure) {
      throw new ${storageException}("Cannot read " + file, failure);
    }`,
  },

  // A regression: the JDK sends by sendfile only to a real socket channel, and not to a wrapper.
  'lose-zero-copy': {
    ...plaintextSend,
    to: 'return fileChannel.transferTo(position, count, this);',
  },

  // The same for every fourth 256 KiB of a file.
  'lose-a-quarter': {
    ...plaintextSend,
    to: `long piece = Math.min(count, (1 << 18) - position % (1 << 18));
      return fileChannel.transferTo(position, piece, (position >> 18) % 4 == 0 ? this : socketChannel);`,
  },
};
