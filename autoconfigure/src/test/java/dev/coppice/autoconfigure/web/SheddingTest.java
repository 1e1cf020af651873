package dev.coppice.autoconfigure.web;

import static dev.coppice.autoconfigure.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.coppice.Priority;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.App;
import dev.coppice.spring.RequestClassifier;
import dev.coppice.test.ManualClock;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;

/** A pool of one connection behind each server. The runtime's clock is the test's, so overload lasts until it says. */
class SheddingTest {
    private static final int CROWD = 30;

    private static App start(String... properties) {
        return App.start(List.of(Shop.class), Stream.concat(Stream.of(properties), Stream.of(
                "spring.datasource.url=jdbc:h2:mem:shedding", "spring.datasource.hikari.maximum-pool-size=1",
                "coppice.web.tenant-header=X-Tenant", "coppice.web.paths[0].pattern=/checkout",
                "coppice.web.paths[0].priority= Critical")).toArray(String[]::new));
    }

    private static JsonNode pool(App app) {
        return app.json("/actuator/runtime").get("gates").valueStream()
                .filter(gate -> gate.get("kind").asString().equals("CONNECTIONS")).findFirst().orElseThrow();
    }

    private static void awaitWaiting(App app, int waiters) {
        eventually(() -> pool(app).get("waiting").asInt() == waiters);
    }

    /** The caller holds the connection. A crowd waits for it, until one more arrival shows that its line stands. */
    private static List<CompletableFuture<HttpResponse<String>>> overload(App app, String path) {
        int before = pool(app).get("waiting").asInt();
        List<CompletableFuture<HttpResponse<String>>> crowd =
                new ArrayList<>(Stream.generate(() -> app.send(path, "X-Tenant", "big")).limit(CROWD).toList());
        awaitWaiting(app, before + CROWD);
        app.bean(ManualClock.class).advance(Duration.ofSeconds(6));
        crowd.add(app.send(path, "X-Tenant", "big"));
        eventually(() -> pool(app).get("overloaded").asBoolean());
        return crowd;
    }

    private static long served(List<CompletableFuture<HttpResponse<String>>> requests) {
        return requests.stream().filter(each -> each.join().statusCode() == 200).count();
    }

    @ParameterizedTest
    @CsvSource({"tomcat,true", "tomcat,false", "jetty,true", "jetty,false"})
    void onlyTheFloodIsRefused(String server, boolean virtual) throws SQLException {
        try (App app = start("coppice.web.shedding.enabled=true", "test.server=" + server,
                "spring.threads.virtual.enabled=" + virtual)) {
            List<CompletableFuture<HttpResponse<String>>> flood;
            List<CompletableFuture<HttpResponse<String>>> bystanders = new ArrayList<>();
            try (Connection _ = app.bean(DataSource.class).getConnection()) {
                flood = overload(app, "/query");
                eventually(() -> flood.stream().filter(Future::isDone).count() == CROWD + 1 - 5);
                List<HttpResponse<String>> refusals =
                        Stream.generate(() -> app.get("/query", "X-Tenant", "big")).limit(40).toList();
                assertThat(refusals).allSatisfy(refusal -> {
                    assertThat(refusal.statusCode()).isEqualTo(503);
                    assertThat(refusal.body()).doesNotContain("big", "dataSource", "query");
                }).map(refusal -> refusal.headers().firstValue("Retry-After").orElseThrow())
                        .containsOnly("1", "2", "3");
                assertThat(app.get("/free").statusCode()).isEqualTo(200);
                assertThat(app.get("/actuator/health/liveness").statusCode()).isEqualTo(200);

                bystanders.add(app.send("/query", "X-Tenant", " small "));
                awaitWaiting(app, 6);
                bystanders.add(app.send("/checkout", "X-Tenant", "big"));
                awaitWaiting(app, 7);
                assertThat(app.get("/actuator/prometheus").body())
                        .contains("coppice_gate_overloaded{gate=\"dataSource\"").doesNotContain("big", "small");
                assertThat(pool(app).get("refusals").toString()).contains("\"reason\":\"DOOR\",\"count\":40");
            }
            assertThat(served(bystanders)).isEqualTo(2);
            assertThat(flood).map(each -> each.join().statusCode()).containsOnly(200, 503);
            app.bean(ManualClock.class).advance(Duration.ofSeconds(2));
            assertThat(pool(app).get("overloaded").asBoolean()).isFalse();
            assertThat(app.get("/query").statusCode()).isEqualTo(200);
        }
    }

    @Test
    void aPostAndARequestThatHasWrittenKeepTheirPlaces() throws SQLException {
        try (App app = start("coppice.web.shedding.enabled=true")) {
            Shop shop = app.bean(Shop.class);
            List<CompletableFuture<HttpResponse<String>>> kept = new ArrayList<>(
                    List.of(app.send("/write-then-query", "X-Tenant", "big")));
            shop.written.join();
            try (Connection _ = app.bean(DataSource.class).getConnection()) {
                shop.goOn.complete(null);
                kept.add(app.client().sendAsync(HttpRequest.newBuilder(app.uri("/order")).header("X-Tenant", "big")
                        .POST(HttpRequest.BodyPublishers.noBody()).build(), HttpResponse.BodyHandlers.ofString()));
                awaitWaiting(app, 2);
                overload(app, "/query");
                awaitWaiting(app, 5);
            }
            assertThat(served(kept)).isEqualTo(2);
        }
    }

    @ParameterizedTest
    @CsvSource({"GET,true", "POST,true", "PUT,false"})
    void aRequestIsShedAheadOfTheApplicationsFiltersAndCountsAsFailed(String method, boolean virtual)
            throws SQLException {
        try (App app = start("coppice.web.shedding.enabled=true", "spring.threads.virtual.enabled=" + virtual,
                "coppice.web.paths[1].pattern=/orders/**", "coppice.web.paths[1].priority=sheddable")) {
            for (int learning = 0; learning < 16; learning++) {
                app.call(method, "/orders/" + learning, "{}");
            }
            try (Connection _ = app.bean(DataSource.class).getConnection()) {
                overload(app, "/query");
                awaitWaiting(app, 5);
                assertThat(app.call(method, "/orders/99", "{}", "X-Tenant", "big").statusCode()).isEqualTo(503);
                assertThat(app.bean(Shop.class).filtered).contains("/orders/1").doesNotContain("/orders/99");
                TaskRuntime runtime = app.bean(TaskRuntime.class);
                eventually(() -> runtime.snapshot().roots().get("request").failed() == CROWD + 1 - 5 + 1);
                assertThat(runtime.snapshot().roots().get("request").succeeded()).isEqualTo(16);
                eventually(() -> app.bean(MeterRegistry.class).find("http.server.requests")
                        .tags("uri", "/orders/{id}", "status", "503").timer() != null);
            }
        }
    }

    @Test
    void withoutTheSwitchAFindingNamesItAndAllAreServed() throws SQLException {
        try (App app = start()) {
            List<CompletableFuture<HttpResponse<String>>> flood;
            try (Connection _ = app.bean(DataSource.class).getConnection()) {
                flood = overload(app, "/query");
                assertThat(app.json("/actuator/runtime").get("findings").toString())
                        .contains("OVERLOADED_GATE", "coppice.web.shedding.enabled=true");
                eventually(() -> app.bean(HikariDataSource.class).getHikariPoolMXBean()
                        .getThreadsAwaitingConnection() == CROWD + 1);
            }
            assertThat(served(flood)).isEqualTo(CROWD + 1);
            assertThat(pool(app).get("inUse").asInt()).isZero();
        }
    }

    @Test
    void aBeanClassifiesAfterTheProperties() {
        try (App app = start()) {
            assertThat(app.get("/who", "X-Tenant", "x".repeat(500)).body()).isEqualTo("NORMAL " + "x".repeat(128));
            assertThat(app.get("/who", "X-Tenant", "a", "X-Prefetch", "1").body()).isEqualTo("SHEDDABLE a");
        }
    }

    @EnableAutoConfiguration
    @RestController
    static class Shop {
        final CompletableFuture<Void> written = new CompletableFuture<>();
        final Set<String> filtered = ConcurrentHashMap.newKeySet();
        final CompletableFuture<Void> goOn = new CompletableFuture<>();
        @Autowired
        private ObjectProvider<JdbcTemplate> database;

        @Bean
        static ManualClock clock() {
            return new ManualClock();
        }

        @Bean
        static TaskRuntime runtime(ManualClock clock) {
            return clock.build(TaskRuntime.builder());
        }

        /** As one that keeps idempotency keys in memory, where no effect is seen. */
        @Bean
        Filter keys() {
            return (request, response, chain) -> {
                filtered.add(((HttpServletRequest) request).getRequestURI());
                chain.doFilter(request, response);
            };
        }

        @Bean
        static RequestClassifier prefetches() {
            return (request, root) -> {
                if (request.getHeader("X-Prefetch") != null) {
                    root.priority(Priority.SHEDDABLE);
                }
            };
        }

        @RequestMapping({"/query", "/checkout", "/order", "/orders/{id}"})
        String query() {
            return database.getObject().queryForObject("select 'done'", String.class);
        }

        @GetMapping("/write-then-query")
        String writeThenQuery() {
            database.getObject().execute("create table if not exists visit (id int)");
            written.complete(null);
            goOn.join();
            return query();
        }

        @GetMapping("/free")
        String free() {
            return "done";
        }

        @GetMapping("/who")
        String who() {
            return Tasks.priority() + " " + Tasks.tenant().orElse("nobody");
        }
    }
}
