package sendfault;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;

/**
 * Sends one file to a socket, over and over: Explain METHOD FILE ADDRESS PORT PASSES ROUNDS.
 * After each round it prints the wall, user and total CPU nanoseconds of the sending thread.
 */
public final class Explain {
    private static final int BUFFER_BYTES = 64 * 1024;

    public static void main(String[] args) throws IOException {
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        InetSocketAddress sink = new InetSocketAddress(args[2], Integer.parseInt(args[3]));
        ByteBuffer buffer = args[0].equals("heap-array")
            ? ByteBuffer.allocate(BUFFER_BYTES)
            : ByteBuffer.allocateDirect(BUFFER_BYTES);
        try (FileChannel file = FileChannel.open(Path.of(args[1]));
             SocketChannel socket = SocketChannel.open(sink)) {
            for (int round = Integer.parseInt(args[5]); round > 0; round--) {
                long wall = System.nanoTime();
                long user = clock.getCurrentThreadUserTime();
                long total = clock.getCurrentThreadCpuTime();
                for (int pass = Integer.parseInt(args[4]); pass > 0; pass--) {
                    if (args[0].equals("transferTo")) transfer(file, socket);
                    else copy(file, socket, buffer);
                }
                System.out.println((System.nanoTime() - wall)
                    + " " + (clock.getCurrentThreadUserTime() - user)
                    + " " + (clock.getCurrentThreadCpuTime() - total));
            }
        }
    }

    private static void transfer(FileChannel file, SocketChannel socket) throws IOException {
        for (long at = 0, size = file.size(); at < size; ) at += file.transferTo(at, size - at, socket);
    }

    private static void copy(FileChannel file, SocketChannel socket, ByteBuffer buffer)
            throws IOException {
        for (long at = 0, size = file.size(); at < size; ) {
            at += file.read(buffer.clear(), at);
            for (buffer.flip(); buffer.hasRemaining(); ) socket.write(buffer);
        }
    }
}
