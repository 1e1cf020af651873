package dev.coppice.autoconfigure.tracing;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.waitForever;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.coppice.Limit;
import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads what Brave's exporter sends to a Zipkin collector. */
@Tag("slow")
class TracingTest {

    private final List<JsonNode> spans = new CopyOnWriteArrayList<>();
    private HttpServer collector;

    @BeforeEach
    void collect() throws IOException {
        collector = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", exchange -> {
            try (exchange) {
                boolean zipped = exchange.getRequestHeaders().containsKey("Content-Encoding");
                JsonMapper.shared().readTree(zipped ? new GZIPInputStream(exchange.getRequestBody())
                        : exchange.getRequestBody()).forEach(spans::add);
                exchange.sendResponseHeaders(202, -1);
            }
        });
        collector.start();
    }

    @AfterEach
    void stop() {
        collector.stop(0);
    }

    private App start(String setting) {
        return App.start(Routes.class, "test.with=micrometer.tracing,zipkin", setting, "coppice.limits.one.permits=1",
                "management.tracing.sampling.probability=1",
                "management.tracing.export.zipkin.endpoint=http://127.0.0.1:" + collector.getAddress().getPort());
    }

    private JsonNode span(String name) {
        eventually(() -> count(name) > 0);
        return spans.stream().filter(span -> span.get("name").asString().equals(name)).findAny().orElseThrow();
    }

    private long count(String name) {
        return spans.stream().filter(span -> span.get("name").asString().equals(name)).count();
    }

    @Test
    void tasksAreSpansWithTheirLongWaitsAndTheCauseOfTheirCancellation() {
        try (App app = start("coppice.tracing.enabled=true")) {
            assertThat(app.get("/page").statusCode()).isEqualTo(504);

            JsonNode request = span("http get /page");
            JsonNode stock = span("stock");
            assertThat(stock.get("parentId")).isEqualTo(request.get("id"));
            assertThat(span("inner").get("parentId")).isEqualTo(span("price").get("id"));
            assertThat(span("price").get("tags").has("coppice.cancelled")).isFalse();
            assertThat(stock.at("/tags/coppice.cancelled").asString()).isEqualTo("deadline");
            assertThat(stock.at("/tags/coppice.path").asString()).isEqualTo("GET /page > page > stock");
            assertThat(stock.at("/annotations/0/value").asString())
                    .matches("waited \\d+ ms for limit 'one', and was cancelled: deadline");
            assertThat(app.json("/actuator/runtime/tasks").at("/slow/0/traceId")).isEqualTo(request.get("traceId"));
            assertThat(app.bean(MeterRegistry.class).getMeters()).extracting(meter -> meter.getId().getName())
                    .noneMatch(name -> name.endsWith("coppice.task") || name.endsWith("coppice.wait"));
        }
    }

    @ParameterizedTest
    @CsvSource({"true, 200", "false, 0"})
    void aLargeBatchIsCutOffAndWorkOutsideATraceBeginsNone(boolean enabled, int items) {
        try (App app = start("coppice.tracing.enabled=" + enabled)) {
            app.bean(TaskRuntime.class).spawnRoot("untraced", () -> 1).join();
            app.get("/batch");

            span("http get /batch");
            assertThat(List.of(count("item"), count("untraced"))).containsExactly((long) items, 0L);
        }
    }

    @RestController
    record Routes(TaskRuntime runtime) {
        @GetMapping("/page")
        void page() throws InterruptedException {
            Limit one = runtime.limit("one");
            CountDownLatch held = new CountDownLatch(1);
            Task<Void> holder = runtime.spawnRoot("holder", () -> one.run(() -> {
                held.countDown();
                waitForever();
            }));
            try {
                runtime.runScope("page", scope -> {
                    scope.spawn("price", () -> runtime.scope("s", inner -> inner.spawn("inner", () -> 1).join()))
                            .join();
                    held.await();
                    scope.task("stock").timeout(ofMillis(300)).spawn(() -> one.call(() -> 1));
                });
            } finally {
                holder.cancel();
            }
        }

        @GetMapping("/batch")
        void batch() {
            runtime.runScope("batch", scope -> IntStream.range(0, 300).forEach(_ -> scope.spawn("item", () -> 1)));
        }
    }
}
