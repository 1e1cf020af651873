package dev.coppice.sample.products;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.LongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

/**
 * Three HTTP services on free loopback ports, which know products 1 to 100. Each has a fixed number of threads and an
 * unbounded queue, and goes on working for callers that have left: the kind of service that a limit protects.
 */
@Component
class Downstreams implements AutoCloseable {
    private static final Pattern KNOWN = Pattern.compile("/([1-9][0-9]?|100)");
    private static final int BACKLOG = 4096;

    private final Service price;
    private final Service stock;
    private final Service related;

    Downstreams(@Value("${sample.stock.capacity}") int capacity, @Value("${sample.stock.latency}") Duration latency)
            throws IOException {
        // Without this, each answer waits 40 ms for the client's delayed acknowledgement.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        price = Service.start(32, Duration.ofMillis(5), id -> 1900 + 99 * id);
        stock = Service.start(capacity, latency, id -> 41 + id);
        related = Service.start(32, Duration.ofMillis(5), id -> List.of(id % 100 + 1, (id + 1) % 100 + 1));
    }

    int price() {
        return price.port();
    }

    int stock() {
        return stock.port();
    }

    int related() {
        return related.port();
    }

    @Override
    public void close() {
        Stream.of(price, stock, related).forEach(Service::stop);
    }

    private record Service(HttpServer server, ExecutorService threads) {
        static Service start(int capacity, Duration latency, LongFunction<Object> answer) throws IOException {
            HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0),
                    BACKLOG, "/", exchange -> serve(exchange, latency, answer));
            ExecutorService threads = Executors.newFixedThreadPool(capacity);
            server.setExecutor(threads);
            server.start();
            return new Service(server, threads);
        }

        private static void serve(HttpExchange exchange, Duration latency, LongFunction<Object> answer)
                throws IOException {
            try (exchange) {
                Thread.sleep(latency);
                Matcher id = KNOWN.matcher(exchange.getRequestURI().getPath());
                if (!id.matches()) {
                    exchange.sendResponseHeaders(404, -1);
                    return;
                }
                byte[] body = answer.apply(Long.parseLong(id.group(1))).toString().getBytes(StandardCharsets.UTF_8);
                exchange.getResponseHeaders().set("Content-Type", "application/json");
                exchange.sendResponseHeaders(200, body.length);
                exchange.getResponseBody().write(body);
            } catch (InterruptedException stopped) {
                Thread.currentThread().interrupt();
            }
        }

        int port() {
            return server.getAddress().getPort();
        }

        void stop() {
            server.stop(0);
            threads.shutdownNow();
        }
    }
}
