package dev.coppice.autoconfigure.cutting;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;

/** A server that notes each call. It holds one whose path or body has "held" in it, until it is released. */
public final class Downstream implements AutoCloseable {

    public final List<String> calls = new CopyOnWriteArrayList<>();
    private final HttpServer server;
    private volatile CompletableFuture<Void> release = new CompletableFuture<>();

    public Downstream() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 500);
        server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
        server.createContext("/", this::serve);
        server.start();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            CompletableFuture<Void> until = release;
            String call = (exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath() + " "
                    + new String(exchange.getRequestBody().readAllBytes(), UTF_8)).strip();
            calls.add(call);
            if (call.contains("held")) {
                until.join();
            }
            byte[] body = String.valueOf(exchange.getRequestHeaders().getFirst("X-Request-Timeout-Ms")).getBytes(UTF_8);
            exchange.sendResponseHeaders(call.contains("broken") ? 502 : 200, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    public String host() {
        return "127.0.0.1:" + server.getAddress().getPort();
    }

    void release() {
        CompletableFuture<Void> held = release;
        release = new CompletableFuture<>();
        held.complete(null);
    }

    @Override
    public void close() {
        release();
        server.stop(0);
    }
}
