package dev.coppice.autoconfigure.actuate;

import static dev.coppice.autoconfigure.Support.eventually;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.snapshot.Finding;
import dev.coppice.spi.Extensions;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.ProblemDetail;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** The findings that integrations add, each from the mistake as an application makes it. */
class FindingsTest {

    private static final String BRIEF = "coppice.diagnostics.finding-window=1s";

    private static List<Finding.Type> types(App app) {
        return Extensions.of(app.bean(TaskRuntime.class)).diagnostics().summary().findings().stream()
                .map(Finding::type)
                .toList();
    }

    @Test
    void aRouteThatTimesOutNamesTheSlowDownstreamAtTheEndpointAndInTheMeters() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
                App app = App.start(Gateway.class, "coppice.diagnostics.finding-window=1h")) {
            String host = "127.0.0.1:" + silent.getLocalPort();
            assertThat(app.get("/page?host=" + host).statusCode()).isEqualTo(504);

            Finding timeouts = app.finding(Finding.Type.TIMEOUTS);
            assertThat(timeouts.subject()).isEqualTo("GET /page");
            assertThat(timeouts.evidence()).contains("timed out, 1 waiting for http '" + host + "'");
            assertThat(app.json("/actuator/runtime").at("/profiles/0/recent/waits/0/subject").asString())
                    .isEqualTo(host);
            assertThat(app.get("/actuator/prometheus").body()).contains(
                    "coppice_profile_ended_total{kind=\"request\",name=\"GET /page\",outcome=\"timed_out\"} 1.0",
                    "coppice_profile_deadlines_total{kind=\"request\",name=\"GET /page\",subject=\"" + host
                            + "\",wait=\"http\"} 1.0");
        }
    }

    @Test
    void aBreakerIsAFindingWhileItRefuses() {
        try (App app = App.start(Object.class, "resilience4j.circuitbreaker.instances.stock.sliding-window-size=1")) {
            CircuitBreaker breaker = app.bean(CircuitBreakerRegistry.class).circuitBreaker("stock");
            breaker.onError(1, TimeUnit.SECONDS, new IOException());

            assertThat(app.finding(Finding.Type.OPEN_CIRCUIT_BREAKER).evidence()).contains("1 of 1 calls had failed");
            breaker.transitionToHalfOpenState();
            assertThat(types(app)).doesNotContain(Finding.Type.OPEN_CIRCUIT_BREAKER);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {
        "spring.task.execution.simple.concurrency-limit=1",
        "spring.task.execution.pool.core-size=1 spring.threads.virtual.enabled=false coppice.async.enabled=true"})
    void anAsyncJobThatWaitsForAJobBehindItIsAFinding(String settings) throws Exception {
        try (App app = App.start(List.of(App.WithoutDatabase.class, Reports.class, Pages.class),
                (settings + " " + BRIEF).split(" "))) {
            CompletableFuture<Integer> report = app.bean(Reports.class).build(app.bean(Pages.class));

            Finding nested = app.finding(Finding.Type.NESTED_ASYNC_WAIT);
            report.cancel(true);
            assertThat(nested.subject()).isEqualTo("Reports.build");
            assertThat(nested.evidence())
                    .contains("1 of the executor's 1 threads run this job, and wait for Pages.render");
            assertThat(nested.remedy()).contains(settings.split("=")[0]);
            eventually(() -> !types(app).contains(Finding.Type.NESTED_ASYNC_WAIT));
        }
    }

    @ParameterizedTest
    @CsvSource({"true, all fixedDelay jobs share one thread", "false, spring.task.scheduling.pool.size"})
    void aFixedDelayJobThatAnotherKeepsFromRunningIsAFinding(boolean virtual, String remedy) {
        try (App app = App.start(Jobs.class, BRIEF, "spring.threads.virtual.enabled=" + virtual)) {
            Finding starved = app.finding(Finding.Type.STARVED_SCHEDULE);
            app.bean(Jobs.class).done.countDown();

            assertThat(starved.subject()).isEqualTo("Jobs.heartbeat");
            assertThat(starved.evidence()).contains("Jobs.export has had the scheduler's thread");
            assertThat(starved.remedy()).contains(remedy);
            eventually(() -> !types(app).contains(Finding.Type.STARVED_SCHEDULE));
        }
    }

    @RestController
    record Gateway(TaskRuntime runtime, RestClient.Builder clients) {
        @ExceptionHandler
        ProblemDetail anything(Exception failure) {
            return ProblemDetail.forStatus(500);
        }

        @GetMapping("/page")
        String page(@RequestParam("host") String host) {
            RestClient.RequestHeadersSpec<?> call = clients.build().get().uri("http://" + host);
            return runtime.scope("stock", ofSeconds(2), _ -> call.retrieve().body(String.class));
        }
    }

    @EnableAsync
    static class Reports {
        @Async
        CompletableFuture<Integer> build(Pages pages) throws Exception {
            return CompletableFuture.completedFuture(pages.render().get());
        }
    }

    static class Pages {
        @Async
        CompletableFuture<Integer> render() {
            return CompletableFuture.completedFuture(1);
        }
    }

    @EnableScheduling
    static class Jobs {
        final CountDownLatch done = new CountDownLatch(1);

        @Scheduled(fixedDelay = 10)
        void heartbeat() {}

        @Scheduled(fixedDelay = 10)
        void export() throws InterruptedException {
            done.await();
        }
    }
}
