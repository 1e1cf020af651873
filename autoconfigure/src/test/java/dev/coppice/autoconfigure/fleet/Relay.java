package dev.coppice.autoconfigure.fleet;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The network between one replica and Redis. */
final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final List<Socket> clients = new CopyOnWriteArrayList<>();
    private volatile int target;
    private volatile boolean cut;

    Relay(int target) throws IOException {
        this.target = target;
        Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    Socket client = listener.accept();
                    clients.add(client);
                    Thread.startVirtualThread(() -> connect(client));
                }
            } catch (IOException _) {
                // It has been closed.
            }
        });
    }

    private void connect(Socket client) {
        try (client; Socket server = new Socket(InetAddress.getLoopbackAddress(), target)) {
            Thread.startVirtualThread(() -> copy(server, client));
            copy(client, server);
        } catch (IOException _) {
            // Redis is down, which the client learns from its closed socket.
        }
    }

    /** A connection that has lost bytes stays silent for good. */
    private void copy(Socket from, Socket to) {
        byte[] bytes = new byte[8192];
        boolean broken = false;
        try (to) {
            for (int length; (length = from.getInputStream().read(bytes)) >= 0; ) {
                broken |= cut;
                if (!broken) {
                    to.getOutputStream().write(bytes, 0, length);
                }
            }
        } catch (IOException _) {
            // One side has closed.
        }
    }

    int port() {
        return listener.getLocalPort();
    }

    void cut(boolean isCut) {
        cut = isCut;
    }

    void failOverTo(int port) throws IOException {
        target = port;
        for (Socket client : clients) {
            client.close();
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        failOverTo(0);
    }
}
