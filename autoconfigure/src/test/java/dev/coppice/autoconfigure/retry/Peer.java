package dev.coppice.autoconfigure.retry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.coppice.autoconfigure.propagation.CallContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** A service without Coppice, which records its requests and answers as the test says. */
final class Peer implements AutoCloseable {

    /** The status of an answer that closes the connection instead. */
    static final int BROKEN = 0;
    private static final Set<Integer> USED_PORTS = ConcurrentHashMap.newKeySet();

    final List<Arrival> arrivals = new CopyOnWriteArrayList<>();
    volatile Function<Arrival, Answer> script = _ -> new Answer(200);
    private final HttpServer server = onAnUnusedPort();

    Peer() throws IOException {
        server.createContext("/", this::serve);
        server.setExecutor(Thread::startVirtualThread);
        server.start();
    }

    /** An application that outlives a test remembers each host, with its budget and its meters. */
    private static HttpServer onAnUnusedPort() throws IOException {
        while (true) {
            HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 50);
            if (USED_PORTS.add(server.getAddress().getPort())) {
                return server;
            }
            server.stop(0);
        }
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            Arrival arrival = new Arrival(exchange.getRequestMethod(), exchange.getRequestURI().toString(),
                    exchange.getRequestHeaders(), new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            arrivals.add(arrival);
            Answer answer = script.apply(arrival);
            if (answer.status != BROKEN) {
                answer.headers.forEach(exchange.getResponseHeaders()::set);
                exchange.getResponseHeaders().set("Connection", "close"); // No client then repeats a call by itself.
                exchange.getResponseHeaders().set("Content-Type", "text/plain");
                byte[] body = ("answer " + answer.status).getBytes(UTF_8);
                exchange.sendResponseHeaders(answer.status, body.length);
                exchange.getResponseBody().write(body);
            }
        }
    }

    void answer(int status, String... header) {
        script = _ -> header.length == 0 ? new Answer(status) : new Answer(status, Map.of(header[0], header[1]));
    }

    String host() {
        return "127.0.0.1:" + server.getAddress().getPort();
    }

    String url() {
        return "http://" + host();
    }

    /** The same server, under a name that no test lists. */
    String unlistedUrl() {
        return "http://localhost:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
    }

    record Arrival(String method, String path, Headers headers, String body) {

        String context() {
            return headers.getFirst(CallContext.HEADER);
        }
    }

    record Answer(int status, Map<String, String> headers) {

        Answer(int status) {
            this(status, Map.of());
        }
    }
}
