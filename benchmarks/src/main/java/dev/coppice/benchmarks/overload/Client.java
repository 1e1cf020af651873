package dev.coppice.benchmarks.overload;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Deque;
import java.util.Locale;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes requests to a port on loopback. It shares the processors with the service, so it does as little as it can. */
final class Client implements AutoCloseable {

    /** The status of a request that was given up, or whose connection broke. */
    static final int LOST = 0;

    private static final Pattern LENGTH = Pattern.compile("content-length: (\\d+)");
    private static final long KEEP_ALIVE = TimeUnit.SECONDS.toNanos(5);

    private final InetSocketAddress service;
    private final Deque<Connection> idle = new ConcurrentLinkedDeque<>();

    Client(int port) {
        this.service = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }

    /** Answers the status. A method may precede the path. Giving up closes the connection, as a real client does. */
    int send(String path, String tenant, int patienceMillis) {
        Connection connection = idle.pollFirst();
        while (connection != null && System.nanoTime() - connection.usedAt > KEEP_ALIVE) {
            connection.close();
            connection = idle.pollFirst();
        }
        Socket socket = connection == null ? new Socket() : connection.socket;
        try {
            if (connection == null) {
                socket.connect(service, patienceMillis);
            }
            socket.setSoTimeout(patienceMillis);
            socket.getOutputStream().write(((path.startsWith("/") ? "GET " : "") + path
                    + " HTTP/1.1\r\nHost: localhost\r\nX-Tenant: " + tenant + "\r\n\r\n")
                    .getBytes(StandardCharsets.US_ASCII));
            InputStream answer = connection == null ? new BufferedInputStream(socket.getInputStream(), 1024)
                    : connection.answers;
            String head = readThrough(answer, "\r\n\r\n").toLowerCase(Locale.ROOT);
            skipBody(answer, head);
            Connection used = new Connection(socket, answer, System.nanoTime());
            if (head.contains("connection: close")) {
                used.close();
            } else {
                idle.addFirst(used);
            }
            return Integer.parseInt(head, 9, 12, 10);
        } catch (IOException givenUp) {
            new Connection(socket, InputStream.nullInputStream(), 0).close();
            return LOST;
        }
    }

    private static void skipBody(InputStream answer, String head) throws IOException {
        Matcher length = LENGTH.matcher(head);
        if (length.find()) {
            answer.skipNBytes(Integer.parseInt(length.group(1)));
        } else if (head.contains("transfer-encoding: chunked")) {
            readThrough(answer, "0\r\n\r\n");
        }
    }

    private static String readThrough(InputStream answer, String end) throws IOException {
        StringBuilder text = new StringBuilder();
        while (text.indexOf(end, Math.max(0, text.length() - end.length())) < 0) {
            int next = answer.read();
            if (next < 0) {
                throw new EOFException();
            }
            text.append((char) next);
        }
        return text.toString();
    }

    @Override
    public void close() {
        idle.forEach(Connection::close);
    }

    private record Connection(Socket socket, InputStream answers, long usedAt) {

        void close() {
            try {
                socket.close();
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
    }
}
