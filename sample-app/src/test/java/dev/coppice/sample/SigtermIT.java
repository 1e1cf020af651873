package dev.coppice.sample;

import static dev.coppice.sample.Support.eventually;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

@Tag("slow")
class SigtermIT {
    /** The crowd that is to be drained must not be shed first. */
    private static final String[] PATIENT = {"coppice.shutdown.timeout=1h", "sample.deadline=1m",
        "coppice.web.request-timeout=1m", "coppice.limits.stock.max-wait=1m", "sample.stock.latency=500ms",
        "coppice.web.shedding.enabled=false", "coppice.limits.stock.adaptive=false", "coppice.limits.stock.permits=32"};

    @Test
    void everyAcceptedRequestAndJobIsFinishedAndNothingWaitsForTheBudget() throws Exception {
        try (Sample sample = Sample.start(PATIENT)) {
            assertThat(sample.json("/products/1").get("price").asInt()).isEqualTo(1999);
            JsonNode scheduler = sample.runtime().get("scheduler");
            assertThat(scheduler.get("type").asString()).isEqualTo("coppice");
            assertThat(scheduler.get("workers").valueStream().mapToLong(worker -> worker.get("runs").asLong()).sum())
                    .isPositive();

            List<CompletableFuture<HttpResponse<String>>> requests =
                    Stream.generate(() -> sample.send("GET", "/products/1", "")).limit(150).toList();
            eventually(() -> {
                JsonNode stock = sample.runtime().at("/limits/stock");
                return stock.get("acquired").asInt() + stock.get("waiting").asInt() == 151;
            });
            int jobs = 0;
            int status;
            while ((status = sample.status("POST", "/jobs", "")) == 202) {
                jobs++;
            }
            assertThat(status).isEqualTo(503);

            String log = sample.terminateWithin(ofSeconds(60));
            assertThat(requests).allSatisfy(request -> assertThat(request.join().body()).contains("signature"));
            assertThat(log.lines().filter(line -> line.endsWith("is done."))).hasSize(jobs);
            assertThat(log).contains("0 cancelled, 0 would not stop", "The last audit found a total of 2000000");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void workThatWillNotStopIsNamedAndTheProcessExitsWithinTheBudgetAndASecond(boolean virtual) throws Exception {
        try (Sample sample = Sample.start("coppice.shutdown.timeout=2s", "sample.incident-length=1h",
                "spring.threads.virtual.enabled=" + virtual)) {
            sample.send("GET", "/incidents/stuck-request", "");
            sample.status("POST", "/incidents/ignored-cancellation", "");
            eventually(() -> Stream.of("stuck-request", "deaf").allMatch(name ->
                    sample.json("/actuator/runtime/tasks?name=" + name).at("/trees/0").has("thread")));
            assertThat(sample.terminateWithin(ofSeconds(3))).contains("2 would not stop",
                    "Would not stop: GET /incidents/stuck-request", "IncidentController.stuckRequest",
                    "Would not stop: incident > ignored_cancellation > deaf", "Incidents.ignoreEverything");
        }
    }
}
