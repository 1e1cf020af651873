package dev.coppice.autoconfigure.tuning;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.waitForever;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.Priority;
import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.internal.Engine;
import dev.coppice.internal.timer.Timers;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

@ExtendWith(OutputCaptureExtension.class)
@Tag("slow")
class TuningTest {

    private static final String TUNING = "/actuator/runtimetuning";
    private static final String GRANTED = "management.endpoint.runtimetuning.access=unrestricted";
    private static final String NINE = "{\"permits\": 9}";

    private static App start(Class<?> beans, String settings) {
        return App.start(beans, (GRANTED + " coppice.limits.price-service.permits=1 " + settings).split(" "));
    }

    private static JsonNode change(App app, String path, String json) {
        HttpResponse<String> answer = app.call("POST", TUNING + path, json.replace('\'', '"'));
        assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
        return JsonMapper.shared().readTree(answer.body());
    }

    private static int permits(App app) {
        return app.bean(TaskRuntime.class).limit("price-service").permits();
    }

    @ParameterizedTest
    @CsvSource({
        "management.endpoints.web.exposure.include=*, 404, 404",
        "management.endpoints.access.default=unrestricted, 404, 404",
        "management.endpoint.runtimetuning.access=none, 404, 404",
        "management.endpoint.runtimetuning.access=read-only, 200, 404"})
    void nothingCanBeChangedUntilItsOwnPropertyGrantsThat(String setting, int read, int write) {
        try (App app = App.start(Object.class, setting, "coppice.limits.price-service.permits=1")) {
            assertThat(app.get(TUNING).statusCode()).isEqualTo(read);
            assertThat(app.json(TUNING).path("writable").asBoolean(false)).isFalse();
            assertThat(app.call("POST", TUNING + "/limits/price-service", NINE).statusCode()).isEqualTo(write);
            assertThat(app.call("POST", "/actuator/runtime/limits/price-service", NINE).statusCode()).isEqualTo(405);
            assertThat(permits(app)).isOne();
        }
    }

    @Test
    void aChangeIsAppliedLoggedShownAndRevertedAndItsYamlMakesItPermanent(CapturedOutput log, @TempDir Path folder)
            throws IOException {
        JsonNode changed;
        try (App app = start(Object.class, "coppice.limits.stock.adaptive=true")) {
            change(app, "/limits/price-service", "{'permits': 5}");
            change(app, "/limits/PriceService", "{'permits': ' 9', 'maxWait': '1.5 S'}");
            change(app, "/limits/stock", "{'adaptive': false}");
            change(app, "/blocking", "{'max-threads': 3, 'when-full': 'Wait'}");
            changed = change(app, "/web", "{'request-timeout': 250}");

            assertThat(permits(app)).isEqualTo(9);
            assertThat(log).contains("'anonymous' changed coppice.limits.price-service.permits from 5 to 9.");
            assertThat(app.json("/actuator/runtime").at("/tuning/overrides/3").toString()).contains(
                    "\"coppice.limits.price-service.permits\",\"value\":9,\"original\":1,\"by\":\"anonymous\"");
            app.call("DELETE", TUNING + "/limits/price-service/max-wait", "");
            assertThat(permits(app)).isEqualTo(9);
            app.call("DELETE", TUNING + "/limits/price-service", "");
            assertThat(permits(app)).isOne();
            assertThat(log).contains("reverted coppice.limits.price-service.max-wait from 1500ms to 5s.");
        }
        Path file = Files.writeString(folder.resolve("application.yml"), changed.get("yaml").asString());
        try (App restarted = App.start(Object.class, GRANTED, "spring.config.import=" + file.toUri())) {
            assertThat(restarted.json(TUNING).get("targets")).isEqualTo(changed.get("targets"));
        }
    }

    @Test
    void aBadRequestSaysWhatWouldDoAndChangesNothing() {
        Map<String, String> errors = Map.of(
                "{'permits': 0}", "between 1 and 1000000",
                "{'permits': 1.5}", "a whole number, between 1 and 1000000",
                "{'permits': 99999999999}", "between 1 and 1000000",
                "{'permits': null}", "between 1 and 1000000",
                "{'permits': 9, 'max-wait': 'soon'}", "between 0s and 1h",
                "{'permits': 9, 'max-waiter': 3}", "Give any of [permits, adaptive, max-waiters, max-wait]",
                "{'permits': 9, 'expires-in': '-1s'}", "expires-in is negative",
                "{'permits': 9, 'adaptive': true, 'max-waiters': 0}", "an adaptive limit learns from its waiters",
                "{'permits': 9, 'Permits': 8}", "given twice",
                "{}", "names no setting");
        try (App app = start(Object.class, "")) {
            JsonNode before = app.json(TUNING);
            errors.forEach((json, error) -> {
                HttpResponse<String> answer =
                        app.call("POST", TUNING + "/limits/price-service", json.replace('\'', '"'));
                assertThat(answer.statusCode() + answer.body()).startsWith("400").contains(error);
            });
            assertThat(app.call("POST", TUNING + "/limits/other", NINE).body()).contains("limits/price-service");
            assertThat(app.json(TUNING)).isEqualTo(before);
        }
    }

    @Test
    void anExpiryBringsBackTheOverrideBeforeIt() {
        try (App app = start(Object.class, "")) {
            change(app, "/limits/price-service", NINE);
            change(app, "/limits/price-service", "{'permits': 50, 'expires-in': '1ms'}");

            eventually(() -> permits(app) != 50);
            assertThat(permits(app)).isEqualTo(9);
            assertThat(app.json(TUNING).at("/overrides/0/original").asInt()).isOne();
        }
    }

    @Test
    void anExpiryThatIsToComeLeavesNoTimerOnceTheContextHasClosed() {
        Timers timers;
        try (App app = start(Object.class, "")) {
            timers = Engine.of(app.bean(TaskRuntime.class)).context().timers();
            change(app, "/limits/price-service", "{'permits': 50, 'expires-in': '1h'}");
            assertThat(timers.pending()).isOne();
        }
        assertThat(timers.pending()).isZero();
    }

    @Test
    void aChangeExpiresUnlessALaterOneHasTakenItsPlace(CapturedOutput log) {
        try (App app = start(Object.class, "")) {
            change(app, "/limits/price-service", "{'permits': 5, 'max-waiters': 7, 'expires-in': '500ms'}");
            change(app, "/limits/price-service", NINE);

            eventually(() -> app.json(TUNING).get("overrides").size() == 1);
            assertThat(permits(app)).isEqualTo(9);
            assertThat(log).contains("An expiry reverted coppice.limits.price-service.max-waiters from 7 to 1000.");
        }
    }

    @Test
    void timeoutsAndAdmissionCanBeTurnedOnAndOffAndATreeCancelled() {
        try (App app = start(Hanging.class, "coppice.web.paths[0].pattern=/hang")) {
            change(app, "/web", "{'request-timeout': '50ms'}");
            assertThat(app.get("/hang").statusCode()).isEqualTo(504);
            change(app, "/web/paths/0", "{'request-timeout': 0, 'max-in-flight': 1}");
            CompletableFuture<HttpResponse<String>> hanging = app.send("/hang");
            eventually(() -> app.json("/actuator/runtime/tasks?name=hang").at("/trees/0/waitingFor").isString());
            assertThat(app.get("/hang").statusCode()).isEqualTo(503);
            app.call("DELETE", TUNING + "/web/paths/0", "");
            assertThat(app.get("/hang").statusCode()).isEqualTo(504);

            String tree = TUNING + "/trees/" + app.json("/actuator/runtime/tasks").at("/trees/0/id").asString();
            assertThat(app.call("DELETE", tree, "").body()).contains("GET /hang");
            assertThat(hanging.join().statusCode()).isEqualTo(503);
            eventually(() -> app.call("DELETE", tree, "").statusCode() == 404);
        }
    }

    @Test
    void sheddingTurnedOnLiveGatesTheCpuAndOrdersAPool() throws SQLException {
        try (App app = App.start(List.of(WithDatabase.class, Hanging.class), GRANTED,
                "spring.datasource.hikari.maximum-pool-size=1")) {
            app.get("/missing");
            assertThat(app.json("/actuator/runtime").get("gates").toString()).doesNotContain("CPU");
            change(app, "/web/shedding", "{'enabled': true}");
            app.get("/missing");
            assertThat(app.json("/actuator/runtime").get("gates").toString()).contains("CPU");

            TaskRuntime runtime = app.bean(TaskRuntime.class);
            DataSource source = app.bean(DataSource.class);
            List<Priority> served = new CopyOnWriteArrayList<>();
            List<Task<Void>> borrowers = new ArrayList<>();
            try (Connection _ = source.getConnection()) {
                for (Priority priority : List.of(Priority.SHEDDABLE, Priority.CRITICAL)) {
                    borrowers.add(runtime.spawnRoot("borrower", () -> runtime.rootScope("job", "job").priority(priority)
                            .run(_ -> {
                                try (Connection _ = source.getConnection()) {
                                    served.add(priority);
                                }
                            })));
                    eventually(() -> runtime.snapshot().gates().stream().anyMatch(gate ->
                            gate.name().equals("dataSource") && gate.waiting() == borrowers.size()));
                }
            }
            borrowers.forEach(Task::join);
            assertThat(served).containsExactly(Priority.CRITICAL, Priority.SHEDDABLE);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {
        "", "management.server.port=0 management.server.address=127.0.0.1", "spring.main.web-application-type=reactive",
        "spring.main.web-application-type=reactive management.server.port=0 management.server.address=127.0.0.1 "
                + "spring.main.allow-bean-definition-overriding=true"})
    void anotherOriginIsRefusedEvenIfCorsAllowsIt(String settings) {
        try (App app = start(Object.class, "management.endpoints.web.cors.allowed-origins=* "
                + "management.endpoints.web.cors.allowed-methods=* " + settings)) {
            for (String path : List.of(TUNING, "/actuator/%72untimetuning;x")) {
                String limit = path + "/limits/price-service";
                assertThat(List.of(
                        app.call("POST", limit, NINE, "Origin", "http://shop.example"),
                        app.call("POST", limit, NINE, "Origin", "null"),
                        app.call("POST", limit, NINE, "Sec-Fetch-Site", "same-site"),
                        app.call("DELETE", limit, "", "Sec-Fetch-Site", "cross-site")))
                        .extracting(HttpResponse::statusCode).containsOnly(403);
            }
            assertThat(permits(app)).isOne();

            app.call("POST", TUNING + "/limits/price-service", NINE, "Origin", app.uri(TUNING).resolve("/").toString()
                    .replaceFirst("/$", ""));
            assertThat(permits(app)).isEqualTo(9);
        }
    }

    @RestController
    static class Hanging {
        @GetMapping("/hang")
        String hang() throws InterruptedException {
            return waitForever();
        }
    }

    @EnableAutoConfiguration
    static class WithDatabase {}
}
