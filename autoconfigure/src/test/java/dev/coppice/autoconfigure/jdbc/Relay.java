package dev.coppice.autoconfigure.jdbc;

import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** Stands between a pool and its server. Frozen, it accepts connections and passes nothing on, as a hung host does. */
final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final AtomicInteger accepted = new AtomicInteger();
    private final URI server;
    private volatile CompletableFuture<Void> thawed = CompletableFuture.completedFuture(null);
    private volatile boolean swallowsKills;

    private volatile String lastSent = "";
    Relay(String url) throws IOException {
        server = URI.create(url.substring("jdbc:".length()));
        Thread.ofVirtual().start(() -> catchThrowable(this::accept));
    }

    String url() {
        return "jdbc:" + server.getScheme() + "://127.0.0.1:" + listener.getLocalPort() + server.getPath();
    }

    private void accept() throws IOException {
        while (true) {
            Socket client = listener.accept();
            accepted.incrementAndGet();
            Socket upstream = new Socket(server.getHost(), server.getPort());
            sockets.addAll(List.of(client, upstream));
            Thread.ofVirtual().start(() -> catchThrowable(() -> pump(client, upstream)));
            Thread.ofVirtual().start(() -> catchThrowable(() -> pump(upstream, client)));
        }
    }

    private void pump(Socket from, Socket to) throws IOException {
        to.setTcpNoDelay(true);
        byte[] buffer = new byte[65536];
        try (from; to) {
            for (int count = 0; count >= 0; ) {
                String bytes = new String(buffer, 0, count, StandardCharsets.ISO_8859_1);
                to.getOutputStream().write((swallowsKills ? bytes.replace("KILL QUERY", "DO        ") : bytes)
                        .getBytes(StandardCharsets.ISO_8859_1));
                count = from.getInputStream().read(buffer);
                lastSent = new String(buffer, 0, Math.max(0, count), StandardCharsets.ISO_8859_1);
                thawed.join();
            }
        }
    }

    void freeze() {
        thawed = new CompletableFuture<>();
    }

    void thaw() {
        thawed.complete(null);
    }

    /** Makes MariaDB acknowledge each cancel, and do nothing. */
    void swallowKills() {
        swallowsKills = true;
    }

    /** The bytes that have last arrived, from either side. */
    String lastSent() {
        return lastSent;
    }

    int accepted() {
        return accepted.get();
    }

    @Override
    public void close() throws IOException {
        thaw();
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
