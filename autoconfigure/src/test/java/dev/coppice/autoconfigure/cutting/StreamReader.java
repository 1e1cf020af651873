package dev.coppice.autoconfigure.cutting;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Support;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;

/** A client of a stream. It sees the bytes on the wire, and can leave. */
final class StreamReader implements AutoCloseable {

    private final Socket socket;
    private final StringBuffer received = new StringBuffer();
    private volatile boolean ended;

    StreamReader(App app, String path) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), app.uri(path).getPort());
        socket.getOutputStream().write(
                ("GET " + path + " HTTP/1.1\r\nHost: test\r\nConnection: close\r\n\r\n").getBytes(ISO_8859_1));
        Thread.ofPlatform().daemon().start(() -> {
            try {
                for (int next; (next = socket.getInputStream().read()) >= 0; ) {
                    received.append((char) next);
                }
            } catch (IOException closed) {
                // That is an end too.
            }
            ended = true;
        });
    }

    void await(String text) {
        Support.eventually(() -> received.toString().contains(text));
    }

    boolean hasEnded() {
        return ended;
    }

    String all() {
        Support.eventually(() -> ended);
        return received.toString();
    }

    void leave() throws IOException {
        socket.close();
    }

    @Override
    public void close() throws IOException {
        leave();
    }
}
