package dev.coppice.autoconfigure.actuate;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.coppice.autoconfigure.App;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.stream.Stream;

/** Another server on loopback, such as a proxy. */
record Front(HttpServer server) implements AutoCloseable {

    static final String PREFIX = "/shop";

    Front(HttpHandler handler) throws IOException {
        this(HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", handler));
        server.setExecutor(Thread::startVirtualThread);
        server.start();
    }

    static void forward(HttpExchange exchange, App app) throws IOException {
        if (exchange.getRequestURI().toString().startsWith(PREFIX + "/actuator/")) {
            HttpResponse<String> response = ask(exchange, app);
            answer(exchange, response.statusCode(), response.headers().firstValue("Content-Type").orElseThrow(),
                    response.body());
        } else {
            answer(exchange, 404, "text/plain", "Not beneath the prefix.");
        }
    }

    static HttpResponse<String> ask(HttpExchange exchange, App app) throws IOException {
        String[] headers = Stream.of("Accept", "Origin", "Sec-Fetch-Site")
                .filter(exchange.getRequestHeaders()::containsKey)
                .flatMap(name -> Stream.of(name, exchange.getRequestHeaders().getFirst(name))).toArray(String[]::new);
        return app.call(exchange.getRequestMethod(), exchange.getRequestURI().toString().substring(PREFIX.length()),
                new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8), headers);
    }

    static void answer(HttpExchange exchange, int status, String type, String body) throws IOException {
        try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", type);
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.getBytes(StandardCharsets.UTF_8));
        }
    }

    String address() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
