package dev.coppice.autoconfigure.actuate;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.waitForever;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.CancellationToken;
import dev.coppice.Limit;
import dev.coppice.OverloadedException;
import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Support;
import dev.coppice.snapshot.StallSnapshot;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;

class EndpointTest {
    @ParameterizedTest
    @ValueSource(strings = {
        "test.nothing=more", "coppice.scheduler.type=jdk", "spring.main.web-application-type=reactive",
        "management.server.port=0 management.server.address=127.0.0.1",
        "spring.jackson.property-naming-strategy=SNAKE_CASE"})
    void showsTheRuntimeItsTreesAndTheConsole(String settings) {
        String scheduler = settings.endsWith("jdk") ? "" : " " + Support.COPPICE_IF_OPEN;
        try (App app = App.start(Object.class, (settings + scheduler + " coppice.limits.stock.permits=1").split(" "))) {
            TaskRuntime runtime = app.bean(TaskRuntime.class);
            Task<List<Object>> tree = runtime.root("import").timeout(ofHours(1))
                    .spawn(() -> runtime.map(runtime.limit("stock"), List.of(1, 2), _ -> waitForever()));
            eventually(() -> runtime.limit("stock").waiting() == 1);

            JsonNode answer = app.json("/actuator/runtime");
            assertThat(answer.propertyNames())
                    .contains("state", "scheduler", "tasks", "blocking", "compute", "limits", "channels", "findings");
            assertThat(answer.at("/limits/stock/inUse").asInt()).isOne();
            JsonNode worker = answer.at("/scheduler/workers/0");
            assertThat(worker.has("localDepth")).isTrue();
            assertThat(worker.has("runs")).isEqualTo(Support.OPENS && !settings.endsWith("jdk"));

            JsonNode root = app.json("/actuator/runtime/tasks?name=IMP").at("/trees/0");
            assertThat(root.get("timeLeftMillis").asDouble()).isPositive();
            assertThat(root.at("/children/0/waitingFor").asString()).contains("limit", "stock");
            assertThat(app.get("/actuator/runtime/tasks?thread=" + root.get("thread")).body()).contains("EndpointTest");

            HttpResponse<String> console = app.get("/actuator/runtime/console", "Accept", "text/html,*/*;q=0.8");
            assertThat(console.headers().firstValue("Content-Type").orElseThrow()).startsWith("text/html");
            assertThat(console.body()).startsWith("<!DOCTYPE html>");
            assertThat(app.get("/actuator/runtime/other").statusCode()).isEqualTo(404);
            assertThat(app.get("/actuator/runtime/tasks?limit=many").statusCode()).isEqualTo(400);
            tree.cancel();
        }
    }

    @Test
    void exposureFollowsBootsRulesAndSaturationLeavesHealthUp() {
        try (App app = App.start(Object.class, "management.endpoints.web.exposure.include=health",
                "management.endpoint.health.show-details=always", "coppice.limits.one.permits=1",
                "coppice.diagnostics.finding-window=1h")) {
            Limit one = app.bean(TaskRuntime.class).limit("one");
            assertThatThrownBy(() -> one.run(() -> one.run(() -> {}))).isInstanceOf(OverloadedException.class);
            JsonNode health = app.json("/actuator/health").at("/components/coppice");
            assertThat(health.get("status").asString()).isEqualTo("UP");
            assertThat(health.at("/details/findings").toString()).contains("SATURATED_LIMIT");
            assertThat(app.get("/actuator/runtime").statusCode()).isEqualTo(404);
        }
    }

    @Test
    void worksOverJmxWithoutAWebServer() throws Exception {
        try (App app = App.start(Object.class, "spring.main.web-application-type=none", "spring.jmx.enabled=true",
                "management.endpoints.jmx.exposure.include=runtime")) {
            MBeanServer server = app.bean(MBeanServer.class);
            ObjectName name = new ObjectName("org.springframework.boot:type=Endpoint,name=Runtime");
            assertThat(server.invoke(name, "runtime", new Object[0], new String[0]).toString()).contains("RUNNING");
            app.bean(TaskRuntime.class).runScope("batch", _ -> assertThat(
                    server.invoke(name, "tasks", new Object[] {"batch", 10}, new String[0]).toString())
                    .contains("name=batch"));
        }
    }

    @Test
    void aHugeTreeIsCappedAndSaysSo() {
        try (App app = App.start(Object.class, "coppice.tasks.max-live=200000")) {
            CancellationToken done = CancellationToken.create();
            app.bean(TaskRuntime.class).runScope("crowd", scope -> {
                IntStream.range(0, 100_000).forEach(_ -> scope.spawn("member", () -> done.await()));
                JsonNode dump = app.json("/actuator/runtime/tasks");
                done.cancel();
                assertThat(dump.get("total").asInt()).isEqualTo(100_001);
                assertThat(dump.get("shown").asInt()).isEqualTo(500);
                assertThat(dump.get("truncated").asBoolean()).isTrue();
            });
        }
    }

    @Test
    void healthAnswersWhileRequestsHoldEveryCarrierAndTheStallNamesTheRoute() throws InterruptedException {
        try (App app = App.start(Spinner.class)) {
            Spinner spinner = app.bean(Spinner.class);
            int carriers = Runtime.getRuntime().availableProcessors();
            try {
                IntStream.range(0, carriers).forEach(_ -> app.send("/spin/secret"));
                spinner.arrived.acquire(carriers);
                eventually(() -> app.bean(TaskRuntime.class).snapshot().stalls().stream()
                        .noneMatch(StallSnapshot::ongoing));
                spinner.go.complete(null);
                spinner.entered.acquire(carriers);
                assertThat(app.get("/actuator/health").statusCode()).isEqualTo(200);
                eventually(() -> app.json("/actuator/runtime").get("findings").toString().contains("GET /spin/{id}"));
                assertThat(app.get("/actuator/runtime").body() + app.get("/actuator/runtime/tasks").body())
                        .contains("Spinner.spin").doesNotContain("secret");
            } finally {
                spinner.stop = true;
                spinner.go.complete(null);
            }
            eventually(() -> app.json("/actuator/runtime").at("/scheduler/spares").asInt() == 0);
        }
    }

    @RestController
    static class Spinner {
        final Semaphore arrived = new Semaphore(0);
        final CompletableFuture<Void> go = new CompletableFuture<>();
        final Semaphore entered = new Semaphore(0);
        volatile boolean stop;

        @GetMapping("/spin/{id}")
        void spin() {
            arrived.release();
            go.join(); // A cold server is slow enough to stall on its way here. The run under test begins now.
            Tasks.yieldNow(); // The watchdog sees this end a run, even if it missed the park.
            entered.release();
            while (!stop) {
                Thread.onSpinWait();
            }
        }
    }
}
