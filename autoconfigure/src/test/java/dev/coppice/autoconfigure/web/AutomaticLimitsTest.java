package dev.coppice.autoconfigure.web;

import static dev.coppice.autoconfigure.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.net.httpserver.HttpServer;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.App;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.test.ManualClock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.http.client.reactive.JdkClientHttpConnector;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;

/** Floods of four requests for each that is served. The runtime's clock is the test's, and so is each turn. */
class AutomaticLimitsTest {
    private static Optional<JsonNode> gate(App app, String kind) {
        return app.json("/actuator/runtime").get("gates").valueStream()
                .filter(gate -> gate.get("kind").asString().equals(kind)).findFirst();
    }

    private static boolean isLimiting(App app) {
        return app.bean(TaskRuntime.class).snapshot().gates().stream().anyMatch(gate ->
                gate.kind() == GateSnapshot.Kind.HOST || gate.kind() == GateSnapshot.Kind.ROUTE);
    }

    /** Floods {@code path} until there is an automatic limit, or for that many turns. */
    private static List<CompletableFuture<HttpResponse<String>>> flood(App app, String path, int turns) {
        return flood(app, path, turns, 0);
    }

    /** The same, with that many calls in each turn that the host refuses at once. */
    private static List<CompletableFuture<HttpResponse<String>>> flood(App app, String path, int turns, int refused) {
        Shop shop = app.bean(Shop.class);
        TaskRuntime runtime = app.bean(TaskRuntime.class);
        List<CompletableFuture<HttpResponse<String>>> sent = new ArrayList<>();
        for (int turn = 1; turn <= turns && !isLimiting(app); turn++) {
            for (int request = 0; request < 4; request++) {
                sent.add(app.send(path));
                eventually(() -> shop.begun.get() == sent.size());
            }
            for (int request = 0; request < refused; request++) {
                assertThat(app.get("/refused").body()).isEqualTo("503");
            }
            app.bean(ManualClock.class).advance(Duration.ofMillis(20));
            shop.turns.release();
            int ended = turn * (1 + refused);
            eventually(() -> runtime.snapshot().roots().get("request").ended() == ended);
        }
        return sent;
    }

    private static void serveAll(App app, List<CompletableFuture<HttpResponse<String>>> requests) {
        app.bean(Shop.class).turns.release(10_000);
        assertThat(requests).map(each -> each.join().statusCode()).containsOnly(200);
    }

    @ParameterizedTest
    @CsvSource({"/semaphore,true", "/semaphore,false", "/pool,true", "/mono,true", "/flux,false"})
    void aRouteIsLimitedForAQueueThatHasNoGate(String path, boolean virtual) {
        try (App app = App.start(List.of(Shop.class), "coppice.web.shedding.enabled=true",
                "server.tomcat.threads.max=2000", "test.with=webclient",
                "spring.threads.virtual.enabled=" + virtual, "spring.datasource.url=jdbc:h2:mem:automatic",
                "spring.datasource.type=org.apache.tomcat.jdbc.pool.DataSource", "spring.datasource.tomcat.max-idle=1",
                "spring.datasource.tomcat.max-active=1", "spring.datasource.tomcat.max-wait=-1")) {
            List<CompletableFuture<HttpResponse<String>>> requests = flood(app, path, 400);
            assertThat(gate(app, "ROUTE").orElseThrow().get("name").asString()).isEqualTo("GET " + path);
            eventually(() -> gate(app, "ROUTE").orElseThrow().get("inUse").asInt() > 20);

            requests.add(app.send(path));
            eventually(() -> gate(app, "ROUTE").orElseThrow().get("waiting").asInt() == 1);
            assertThat(app.get("/host?hit=true").statusCode()).isEqualTo(200);
            assertThat(app.get("/actuator/prometheus").body())
                    .contains("coppice_gate_waiting{gate=\"GET " + path + "\",kind=\"route\"}");
            serveAll(app, requests);
            eventually(() -> gate(app, "ROUTE").orElseThrow().get("inUse").asInt() == 0);
        }
    }

    @Test
    void aTimeoutThatComesAfterTheSendingIsThrownAsWithoutTheSwitch() {
        assertThat(Stream.of(false, true).map(shedding -> {
            try (App app = App.start(Shop.class, "coppice.web.shedding.enabled=" + shedding)) {
                String thrown = app.get("/post").body();
                app.bean(Shop.class).turns.release();
                return thrown.substring(0, thrown.indexOf(':'));
            }
        }).distinct()).singleElement().asString().startsWith("org.springframework.web.client.");
    }

    @ParameterizedTest
    @CsvSource({"/poll", "/events"})
    void longPollsAndStreamsThatAreAnsweredInTurnAreNotLimited(String path) {
        try (App app = App.start(Shop.class, "coppice.web.shedding.enabled=true")) {
            List<CompletableFuture<HttpResponse<String>>> requests = flood(app, path, 100);
            assertThat(gate(app, "ROUTE")).isEmpty();
            serveAll(app, requests);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void aHostIsLimitedAndCacheHitsAndCleanupGoPast(int refusals) {
        try (App app = App.start(Shop.class, "coppice.web.shedding.enabled=true")) {
            List<CompletableFuture<HttpResponse<String>>> requests = flood(app, "/host?hit=false", 400, refusals);
            assertThat(gate(app, "HOST").orElseThrow().get("name").asString()).startsWith("127.0.0.1:");

            requests.add(app.send("/host?hit=false"));
            eventually(() -> gate(app, "HOST").orElseThrow().get("waiting").asInt() == 1);
            assertThat(app.get("/host?hit=true").statusCode()).isEqualTo(200);
            assertThat(app.get("/cleanup").body()).isEqualTo("503");
            assertThat(gate(app, "HOST").orElseThrow().get("waiting").asInt()).isOne();
            serveAll(app, requests);
            eventually(() -> gate(app, "HOST").orElseThrow().get("inUse").asInt() == 0);
        }
    }

    @ParameterizedTest
    @CsvSource({"false,example.com", "true,127.0.0.1"})
    void noHostIsLimitedWithoutTheSwitchOrUnderANamedLimit(boolean shedding, String named) {
        try (App app = App.start(Shop.class, "coppice.web.shedding.enabled=" + shedding,
                "coppice.limits.shop.hosts=" + named, "coppice.limits.shop.permits=1000")) {
            List<CompletableFuture<HttpResponse<String>>> requests = flood(app, "/host?hit=false", 30);
            assertThat(gate(app, "HOST")).isEmpty();
            serveAll(app, requests);
        }
    }

    @Test
    void aHealthCheckDoesNotQueueBehindRequestsForAConnection() throws SQLException {
        try (App app = App.start(List.of(Shop.class), "coppice.web.shedding.enabled=true",
                "spring.datasource.url=jdbc:h2:mem:automatic", "spring.datasource.hikari.maximum-pool-size=1")) {
            List<CompletableFuture<HttpResponse<String>>> requests;
            try (Connection _ = app.bean(DataSource.class).getConnection()) {
                requests = new ArrayList<>(Stream.generate(() -> app.send("/pool")).limit(10).toList());
                eventually(() -> gate(app, "CONNECTIONS").orElseThrow().get("waiting").asInt() == 10);
                HikariPoolMXBean pool = app.bean(HikariDataSource.class).getHikariPoolMXBean();
                assertThat(pool.getThreadsAwaitingConnection()).isZero();
                requests.add(app.send("/actuator/health"));
                eventually(() -> pool.getThreadsAwaitingConnection() == 1);
            }
            serveAll(app, requests);
        }
    }

    @EnableAutoConfiguration
    @RestController
    static class Shop implements AutoCloseable {
        final Semaphore turns = new Semaphore(0, true);
        final AtomicInteger begun = new AtomicInteger();
        private final JdkClientHttpConnector connector = new JdkClientHttpConnector();
        private final HttpServer downstream;
        private final RestClient.Builder clients;
        private final RestClient client;
        private final String address;

        @Autowired
        private ObjectProvider<DataSource> database;

        @Autowired
        private ObjectProvider<WebClient.Builder> webClients;

        Shop(RestClient.Builder clients) throws IOException {
            downstream = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 100);
            downstream.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
            downstream.createContext("/", exchange -> {
                try (exchange) {
                    semaphore();
                    exchange.sendResponseHeaders(204, -1);
                }
            });
            downstream.createContext("/busy", exchange -> {
                try (exchange) {
                    exchange.sendResponseHeaders(503, -1);
                }
            });
            downstream.start();
            address = "http://127.0.0.1:" + downstream.getAddress().getPort();
            this.clients = clients;
            client = clients.requestFactory(new JdkClientHttpRequestFactory()).baseUrl(address).build();
        }

        @Bean
        static ManualClock clock() {
            return new ManualClock();
        }

        @Bean
        static TaskRuntime runtime(ManualClock clock) {
            return clock.build(TaskRuntime.builder().limit("shop", 1000, 1000, Duration.ofHours(1)));
        }

        @GetMapping("/semaphore")
        void semaphore() {
            begun.incrementAndGet();
            turns.acquireUninterruptibly();
        }

        @GetMapping("/pool")
        void pool() throws SQLException {
            begun.incrementAndGet();
            try (Connection _ = database.getObject().getConnection()) {
                turns.acquireUninterruptibly();
            }
        }

        @GetMapping("/host")
        void host(@RequestParam("hit") boolean hit) {
            if (!hit) {
                client.get().retrieve().toBodilessEntity();
            }
        }

        @GetMapping("/mono")
        Mono<String> mono() {
            return webClients.getObject().clientConnector(connector).build().get().uri(address).retrieve()
                    .toBodilessEntity().thenReturn("done");
        }

        @GetMapping("/flux")
        Flux<Integer> flux() {
            return mono().map(String::length).flux();
        }

        @GetMapping(path = "/events", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
        Mono<ResponseEntity<Flux<String>>> events() {
            return Mono.just(ResponseEntity.ok(Flux.<String>create(sink -> Thread.startVirtualThread(() -> {
                semaphore();
                sink.next("event").complete();
            }))));
        }

        @GetMapping("/post")
        String post() {
            SimpleClientHttpRequestFactory impatient = new SimpleClientHttpRequestFactory();
            impatient.setReadTimeout(1);
            RestClient posting = clients.clone().requestFactory(impatient).build();
            return catchThrowable(() -> posting.post().body("order").retrieve().body(String.class)).toString();
        }

        @GetMapping("/poll")
        DeferredResult<String> poll() {
            DeferredResult<String> result = new DeferredResult<>();
            Thread.startVirtualThread(() -> {
                semaphore();
                result.setResult("event");
            });
            return result;
        }

        @GetMapping("/refused")
        int refused() {
            return client.get().uri("/busy").exchange((_, response) -> response.getStatusCode().value());
        }

        @GetMapping("/cleanup")
        int cleanup() {
            return Tasks.shield(Duration.ofHours(1), this::refused);
        }

        @Override
        public void close() {
            downstream.stop(0);
        }
    }
}
