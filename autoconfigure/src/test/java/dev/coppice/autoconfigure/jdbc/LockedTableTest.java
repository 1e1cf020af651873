package dev.coppice.autoconfigure.jdbc;

import static dev.coppice.autoconfigure.Support.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.Interval;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.jdbc.health.DataSourceHealthIndicator;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;

/** What an operator sees while a lock in PostgreSQL holds every connection of the pool, and afterwards. */
@ExtendWith(OutputCaptureExtension.class)
class LockedTableTest {

    private static Postgres postgres;
    private static JdbcTemplate server;

    @BeforeAll
    static void start() throws Exception {
        postgres = Postgres.start();
        server = new JdbcTemplate(new SingleConnectionDataSource(postgres.url(), Postgres.USER, Postgres.USER, true));
        server.execute("create schema shop; create table shop.stock (id int); create table shop.ping (id int); "
                + "insert into shop.ping values (1)");
    }

    @AfterAll
    static void stop() throws Exception {
        postgres.stop().close();
    }

    private static App start(String... settings) {
        return App.start(List.of(Application.class, Routes.class), Stream.concat(Stream.of(settings), Stream.of(
                "spring.datasource.url=" + postgres.url(), "spring.datasource.username=" + Postgres.USER,
                "spring.datasource.password=" + Postgres.USER, "spring.datasource.hikari.maximum-pool-size=2",
                "spring.datasource.hikari.schema=shop",
                "spring.datasource.hikari.data-source-properties.ApplicationName=pool")).toArray(String[]::new));
    }

    private static int backends(String condition) {
        server.execute("select pg_stat_clear_snapshot()");
        return server.queryForObject(
                "select count(*) from pg_stat_activity where application_name = 'pool' and " + condition, int.class);
    }

    private static void whileLocked(App app, Runnable look) {
        server.execute("begin; lock table shop.stock");
        List<CompletableFuture<HttpResponse<String>>> requests =
                Stream.generate(() -> app.send("/stock")).limit(5).toList();
        try {
            eventually(() -> backends("wait_event_type = 'Lock'") == 2);
            look.run();
        } finally {
            server.execute("rollback");
        }
        assertThat(requests).allMatch(request -> request.join().statusCode() == 200);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void healthAnswersOnAConnectionOfItsOwnWithThePoolsSettings(boolean shedding) {
        try (App app = start("coppice.web.shedding.enabled=" + shedding)) {
            whileLocked(app, () -> {
                assertThat(Stream.generate(() -> app.send("/actuator/health")).limit(2).toList())
                        .allMatch(probe -> probe.join().body().contains("\"UP\""));
                eventually(() -> backends("true") == 2);
            });
        }
    }

    @Test
    void healthStillFailsWhenTheConnectionsHaveLeaked() throws SQLException {
        try (App app = start("spring.datasource.hikari.connection-timeout=250");
                Connection _ = app.bean(DataSource.class).getConnection();
                Connection _ = app.bean(DataSource.class).getConnection()) {
            assertThat(app.get("/actuator/health").statusCode()).isEqualTo(503);
        }
    }

    @Test
    void theLockIsNamedLoggedAndRemembered(CapturedOutput log) {
        try (App app = start("coppice.diagnostics.finding-window=2s")) {
            TaskRuntime runtime = app.bean(TaskRuntime.class);
            Interval often = runtime.interval(ofMillis(20));
            for (int request = 0; request < 50; request++) { // Five samples' worth.
                often.tick();
                app.get("/stock");
            }
            whileLocked(app, () -> eventually(() -> log.getOut().contains("SLOW_DEPENDENCY 'dataSource' began")));
            eventually(() -> log.getOut().contains("SLOW_DEPENDENCY 'dataSource' ended"));

            assertThat(log.getOut()).containsOnlyOnce("SLOW_DEPENDENCY 'dataSource' began")
                    .contains("the usual hold is", "Remedy: Look in the database for a lock");
            JsonNode incident = app.json("/actuator/runtime/incidents").get("incidents").valueStream()
                    .filter(each -> each.toString().contains("SLOW_DEPENDENCY")).findAny().orElseThrow();
            assertThat(incident.at("/gates/0/holders").toString())
                    .isEqualTo("[{\"name\":\"GET /stock\",\"waitingFor\":\"sql\",\"count\":2}]");
            assertThat(incident.at("/gates/0/waiters").toString()).isEqualTo("[{\"name\":\"GET /stock\",\"count\":3}]");
            assertThat(incident.at("/routes/0/name").asString()).isEqualTo("GET /stock");
            assertThat(app.json("/actuator/runtime/incidents?id=" + incident.get("id")).get("startedAt"))
                    .isEqualTo(incident.get("startedAt"));
            assertThat(app.get("/actuator/runtime/incidents?id=1").statusCode()).isEqualTo(404);
        }
    }

    @EnableAutoConfiguration
    static class Application {
        @Bean
        DataSourceHealthIndicator dbHealthIndicator(DataSource pool) {
            return new DataSourceHealthIndicator(pool, "select id from ping");
        }
    }

    @RestController
    record Routes(JdbcTemplate jdbc) {
        @GetMapping("/stock")
        int stock() {
            return jdbc.queryForObject("select count(*) from stock", int.class);
        }
    }
}
