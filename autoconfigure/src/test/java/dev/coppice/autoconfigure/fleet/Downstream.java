package dev.coppice.autoconfigure.fleet;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;

/** A service that counts its own concurrency. A call is one byte, which names the replica, and the same back. */
final class Downstream implements AutoCloseable {
    static final Duration CALL = Duration.ofMillis(200);

    private final ServerSocket listener = new ServerSocket(0, 500, InetAddress.getLoopbackAddress());
    private final int[] running = new int[16];
    private final long[] served = new long[16];
    private int most;

    Downstream() throws IOException {
        Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    Socket caller = listener.accept();
                    Thread.startVirtualThread(() -> serve(caller));
                }
            } catch (IOException _) {
                // It has been closed.
            }
        });
    }

    private void serve(Socket caller) {
        try (caller) {
            for (int replica; (replica = caller.getInputStream().read()) >= 0; ) {
                count(replica, 1);
                Thread.sleep(CALL);
                count(replica, -1);
                caller.getOutputStream().write(replica);
            }
        } catch (IOException | InterruptedException _) {
            // The replica has gone.
        }
    }

    private synchronized void count(int replica, int change) {
        running[replica] += change;
        served[replica] += Math.max(0, change);
        most = Math.max(most, Arrays.stream(running).sum());
    }

    int port() {
        return listener.getLocalPort();
    }

    synchronized int running(int replica) {
        return running[replica];
    }

    synchronized long served(int replica) {
        return served[replica];
    }

    /** The most calls that ran at once since this was last asked. */
    synchronized int most() {
        int seen = most;
        most = Arrays.stream(running).sum();
        return seen;
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
