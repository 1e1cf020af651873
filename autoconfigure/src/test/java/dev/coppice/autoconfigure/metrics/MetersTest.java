package dev.coppice.autoconfigure.metrics;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.freePort;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Support;
import dev.coppice.channel.Overflow;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MetersTest {
    private static final Pattern METRIC = Pattern.compile("coppice_[a-z0-9_]+");
    private static App app;
    private static String scrape;

    @BeforeAll
    static void workAndScrape() throws IOException {
        app = App.start(Object.class, "coppice.limits.stock.permits=3", "coppice.metrics.max-names=2",
                "coppice.web.max-in-flight=9", "coppice.limits.full.permits=1", Support.COPPICE_IF_OPEN,
                "coppice.propagation.send-to=stock",
                "coppice.limits.shared.fleet-permits=2", "spring.application.name=shop", "test.with=data.redis",
                "spring.data.redis.url=redis://127.0.0.1:" + freePort()); // Its meters exist while Redis is down.
        TaskRuntime runtime = app.bean(TaskRuntime.class);
        runtime.channel("jobs", 4, Overflow.WAIT).sender().send("job");
        runtime.runScope("page", scope -> IntStream.range(0, 5).forEach(id ->
                scope.spawnBlocking("item-" + id, () -> runtime.limit("stock").run(() -> {})).join()));
        runtime.limit("full").run(() -> catchThrowable(runtime.root("late").timeout(ofSeconds(1))
                .spawn(() -> runtime.limit("full").call(() -> 1))::join));
        eventually(() -> {
            scrape = app.get("/actuator/prometheus").body();
            return scrape.contains("coppice_pool_run_seconds_count{pool=\"blocking\"} 5")
                    && scrape.contains("coppice_tasks_ended_total{outcome=\"succeeded\"} 5.0");
        });
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @Test
    void metersShowWhatHappened() {
        assertThat(scrape).contains("coppice_limit_permits{limit=\"stock\"} 3.0",
                "coppice_limit_wait_seconds_count{limit=\"stock\"} 5", "coppice_channel_depth{channel=\"jobs\"} 1.0",
                "coppice_gate_hold_seconds_count{gate=\"stock\",kind=\"limit\"} 5",
                "coppice_requests_max{bound=\"requests\"} 9.0", "coppice_findings{type=\"full_channel\"} 0.0");
    }

    @Test
    void namesBeyondTheCapAreCountedAsOther() {
        assertThat(scrape).contains("coppice_task_duration_seconds_count{name=\"item-1\",outcome=\"succeeded\"} 1",
                "coppice_task_duration_seconds_count{name=\"other\",outcome=\"succeeded\"} 3").doesNotContain("item-2");
    }

    @ParameterizedTest
    @ValueSource(strings = {
        "monitoring/grafana-dashboard.json", "monitoring/alerts.yml", "kubernetes/autoscaler.yml"})
    void everyMetricThatWeShipAQueryForExists(String file) throws IOException {
        List<String> exported = scrape.lines().map(line -> line.split("[{ ]")[0]).toList();
        assertThat(METRIC.matcher(Files.readString(Path.of("../deploy", file))).results().map(MatchResult::group))
                .isNotEmpty().isSubsetOf(exported);
    }

    @Test
    @Tag("opens") // Some meters exist only on the coppice scheduler.
    void theReferenceListsEveryMeter() throws IOException {
        String reference = Files.readString(Path.of("../docs/meters.md"));
        assertThat(Pattern.compile("`(coppice\\.[\\w.]+)` \\|").matcher(reference).results().map(row -> row.group(1)))
                .hasSameElementsAs(app.bean(MeterRegistry.class).getMeters().stream()
                        .map(meter -> meter.getId().getName()).filter(name -> name.startsWith("coppice.")).toList());
    }
}
