package dev.coppice.autoconfigure.cutting;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A server whose answers the test writes, a piece at a time, and that notices when its client closes. */
final class Upstream implements AutoCloseable {

    private final ServerSocket server = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
    private final BlockingQueue<Call> arrived = new LinkedBlockingQueue<>();
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();

    Upstream() throws IOException {
        Thread.ofPlatform().daemon().start(() -> {
            try {
                while (true) {
                    Socket socket = server.accept();
                    sockets.add(socket);
                    Thread.ofPlatform().daemon().start(() -> serve(socket));
                }
            } catch (IOException closed) {
                // The test is over.
            }
        });
    }

    private void serve(Socket socket) {
        Call call = new Call(socket, new StringBuffer(), new CountDownLatch(1));
        try (socket) {
            BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
            in.lines().takeWhile(line -> !line.isEmpty()).forEach(line -> call.head.append(line).append('\n'));
            if (!call.head.isEmpty()) {
                arrived.add(call);
            }
            in.skip(Long.MAX_VALUE);
        } catch (IOException | UncheckedIOException reset) {
            // That is a close too.
        }
        call.closed.countDown();
    }

    String host() {
        return "127.0.0.1:" + server.getLocalPort();
    }

    String url() {
        return "http://" + host();
    }

    Call next() throws InterruptedException {
        return requireNonNull(arrived.poll(30, TimeUnit.SECONDS), "No call came.");
    }

    boolean hasAnotherCall() {
        return !arrived.isEmpty();
    }

    @Override
    public void close() throws IOException {
        server.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    record Call(Socket socket, StringBuffer head, CountDownLatch closed) {

        Call begin(int status, String type) throws IOException {
            return write("HTTP/1.1 " + status + " X\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n"
                    + "Content-Type: " + type + "\r\n\r\n");
        }

        Call begin() throws IOException {
            return begin(200, "text/plain");
        }

        Call send(String chunk) throws IOException {
            return write(Integer.toHexString(chunk.length()) + "\r\n" + chunk + "\r\n");
        }

        void end() throws IOException {
            send("");
        }

        private Call write(String text) throws IOException {
            socket.getOutputStream().write(text.getBytes(ISO_8859_1));
            return this;
        }

        boolean isOpen() {
            return closed.getCount() > 0;
        }

        void awaitClosed() throws InterruptedException {
            assertThat(closed.await(20, TimeUnit.SECONDS)).as("its client has closed the call").isTrue();
        }
    }
}
