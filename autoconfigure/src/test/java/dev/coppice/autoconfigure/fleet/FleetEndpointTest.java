package dev.coppice.autoconfigure.fleet;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.waitForever;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Server;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What an operator sees of two replicas, and can change. */
class FleetEndpointTest {
    private static final String STOCK = "/actuator/runtimetuning/limits/stock";
    private static final String TUNABLE = "management.endpoint.runtimetuning.access=unrestricted";

    private static Server redis;
    private static App one;
    private static App other;

    @BeforeAll
    static void start() throws Exception {
        redis = Server.redis();
        one = Apps.start(redis.port(), TUNABLE, "HOSTNAME=pod one\n{é}", "coppice.limits.stock.max-wait=1h");
        other = Apps.start(redis.port(), TUNABLE, "coppice.limits.local.permits=1");
    }

    @AfterAll
    static void stop() throws Exception {
        if (redis != null) {
            one.close();
            other.close();
            redis.close();
        }
    }

    private static void totalBecomes(int total) {
        eventually(() -> Apps.stock(one).permits() + Apps.stock(other).permits() == total && Stream.of(one, other)
                .allMatch(app -> app.json("/actuator/runtime").at("/fleet/limits/stock/total").asInt() == total));
    }

    @BeforeEach
    void settle() {
        totalBecomes(30);
    }

    @Test
    void eachReplicaShowsAllAndMetersItself() throws Exception {
        List<Task<Object>> callers = Stream.generate(() -> one.bean(TaskRuntime.class)
                .spawnRoot("caller", () -> Apps.stock(one).call(() -> waitForever()))).limit(70).toList();
        try {
            String busy = one.json("/actuator/runtime").at("/fleet/replica").asString();
            assertThat(busy).startsWith("pod one\n{é}-");
            eventually(() -> other.json("/actuator/runtime").at("/fleet/limits/stock/replicas").valueStream()
                    .map(each -> List.of(each.get("name").asString().equals(busy), each.get("share").asInt(),
                            each.get("inUse").asInt(), each.get("demand").asInt())).toList()
                    .containsAll(List.of(List.of(true, 29, 29, 70), List.of(false, 1, 0, 0))));

            List<String> meters = Stream.of("permits", "share", "demand").map("coppice.fleet."::concat).toList();
            MeterRegistry registry = one.bean(MeterRegistry.class);
            assertThat(meters).map(name -> registry.get(name).tag("limit", "stock").gauge().value())
                    .containsExactly(30.0, 29.0, 70.0);
            assertThat(Files.readString(Path.of("../docs/meters.md"))).contains(meters);
        } finally {
            callers.forEach(Task::cancel);
        }
    }

    @Test
    void oneReplicaChangesTheTotalAndAnotherTakesThatBack() {
        assertThat(one.call("POST", STOCK, "{\"fleet-permits\": \" 50\", \"max-waiters\": 900}").body())
                .contains("coppice.limits.stock.fleet-permits: 50", "coppice.limits.stock.max-waiters: 900");
        totalBecomes(50);
        JsonNode shown = other.json("/actuator/runtimetuning").get("overrides");
        assertThat(shown.findValuesAsString("property")).containsExactly("coppice.limits.stock.fleet-permits");
        assertThat(List.of(shown.at("/0/value").asInt(), shown.at("/0/original").asInt())).containsExactly(50, 30);

        assertThat(other.call("DELETE", STOCK + "/fleet-permits", "").statusCode()).isEqualTo(200);
        totalBecomes(30);
        assertThat(one.json("/actuator/runtimetuning").get("overrides").findValuesAsString("property"))
                .containsExactly("coppice.limits.stock.max-waiters");
        one.call("DELETE", STOCK, "");
    }

    @Test
    void aChangeOfTheTotalExpires() {
        other.call("POST", STOCK, "{\"fleetPermits\": 6, \"expires-in\": \"1s\"}");

        eventually(() -> other.json("/actuator/runtimetuning").get("overrides").isEmpty());
        totalBecomes(30);
    }

    @Test
    void aBadChangeLeavesTheTotalAlone() {
        assertThat(other.call("POST", STOCK, "{\"fleet-permits\": 0}").body()).contains("between 1 and");
        assertThat(other.call("POST", STOCK, "{\"fleet-permits\": 9, \"adaptive\": true, \"max-wait\": 0}").body())
                .contains("max-wait is 0");
        assertThat(other.call("POST", STOCK.replace("stock", "local"), "{\"fleet-permits\": 9}").body())
                .contains("is not a setting of coppice.limits.local");

        assertThat(other.json("/actuator/runtimetuning").get("overrides")).isEmpty();
    }
}
