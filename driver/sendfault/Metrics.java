package sendfault;

import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/**
 * An agent that prints some of a broker's MBeans on standard error whenever they change, so that
 * no JMX port need be open. Its argument is a list such as "ObjectName/Attribute;...".
 */
public final class Metrics {
    private static final long INTERVAL_MS = 200;

    public static void premain(String wanted) {
        Thread reader = new Thread(() -> report(wanted.split(";")), "sendfault-metrics");
        reader.setDaemon(true);
        reader.start();
    }

    private static void report(String[] wanted) {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        String previous = "";
        try {
            for (;; Thread.sleep(INTERVAL_MS)) {
                StringBuilder line = new StringBuilder("sendfault-metrics");
                for (String one : wanted) line.append(' ').append(read(server, one.split("/")));
                if (!previous.contentEquals(line)) System.err.println(previous = line.toString());
            }
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    /** A dash stands for an MBean that this node does not have, or not yet. */
    private static Object read(MBeanServer server, String[] nameAndAttribute) {
        try {
            return server.getAttribute(new ObjectName(nameAndAttribute[0]), nameAndAttribute[1]);
        } catch (JMException | RuntimeException absent) {
            return "-";
        }
    }
}
