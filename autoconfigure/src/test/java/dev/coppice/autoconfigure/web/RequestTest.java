package dev.coppice.autoconfigure.web;

import static dev.coppice.autoconfigure.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Support;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass
@MethodSource("threads")
class RequestTest {
    private static final String HEADER = "X-Request-Timeout-Ms";
    private static App app;

    @Parameter
    String threads;

    static List<String> threads() {
        return List.of("spring.threads.virtual.enabled=true", "spring.threads.virtual.enabled=false",
                Support.COPPICE_IF_OPEN);
    }

    @BeforeParameterizedClassInvocation
    static void start(String threads) {
        app = App.start(Routes.class, threads, "coppice.limits.one.permits=1", "coppice.web.request-timeout=10m",
                "coppice.web.deadline-header.accept=true", "coppice.web.deadline-header.send=true",
                "coppice.web.paths[0].pattern=/short/**", "coppice.web.paths[0].request-timeout=200ms",
                "coppice.web.paths[1].pattern=/second/**", "coppice.web.paths[1].request-timeout=1s",
                "coppice.web.paths[2].pattern=/unbounded/**", "coppice.web.paths[2].request-timeout=0",
                "coppice.web.paths[3].pattern=/narrow/**", "coppice.web.paths[3].max-in-flight=1",
                "coppice.web.paths[4].pattern=/actuator/**", "coppice.web.paths[4].request-timeout=1ns");
        app.get("/items/warm-up");
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        app.close();
    }

    private static long number(String path, String... header) {
        return Long.parseLong(app.get(path, header).body());
    }

    @Test
    void aRequestIsARootNamedByItsRouteTemplate() {
        assertThat(app.get("/items/secret?token=secret").body()).isEqualTo("GET /items/{id} > page > price");
    }

    @Test
    void theTimeoutStopsTheTreeAndAnswers504() {
        HttpResponse<String> late = app.get("/short/hang");
        assertThat(late.statusCode()).isEqualTo(504);
        assertThat(late.headers().map()).containsEntry("content-type", List.of("application/problem+json"))
                .containsEntry("x-kept", List.of("yes")).doesNotContainKey("cache-control");
        assertThat(app.json("/actuator/runtime/tasks?name=hang").at("/slow/0/unfinished").toString()).contains("stuck");
        assertThat(app.json("/actuator/runtime/tasks?name=stuck").get("total").asInt()).isZero();
    }

    @Test
    void anInterruptInDisguiseIsStillA504() {
        assertThat(app.get("/short/disguised").statusCode()).isEqualTo(504);
    }

    @Test
    void theApplicationsExceptionHandlersStillApply() {
        assertThat(app.get("/invalid").body()).isEqualTo("handled");
        assertThat(app.get("/short/own").body()).isEqualTo("our own words");
        assertThat(app.get("/nowhere").statusCode()).isEqualTo(404);
    }

    @Test
    void aRefusalInsideARequestIsA503() {
        HttpResponse<String> refused = app.get("/overloaded");
        assertThat(refused.statusCode()).isEqualTo(503);
        assertThat(refused.headers().firstValue("Retry-After")).contains("1");
    }

    @Test
    void theExcessIsRefusedAtTheDoorWhileActuatorAnswers() throws InterruptedException {
        Routes routes = app.bean(Routes.class);
        CompletableFuture<HttpResponse<String>> admitted = app.send("/narrow/hold");
        routes.entered.acquire();
        HttpResponse<String> refused = app.get("/narrow/hold");
        assertThat(refused.statusCode()).isEqualTo(503);
        assertThat(refused.headers().firstValue("Retry-After")).contains("1");
        assertThat(app.json("/actuator/runtime").get("admission").get("requests /narrow/**").toString())
                .isEqualTo("{\"inFlight\":1,\"maxInFlight\":1,\"refused\":1}");
        assertThat(app.json("/actuator/health").get("status").asString()).isEqualTo("UP");
        routes.release.release();
        assertThat(admitted.join().body()).isEqualTo("released");
    }

    @Test
    void aParkedRequestShowsInItsOwnGaugeWithoutAnyBoundAndIsNoTask() throws InterruptedException {
        try (App plain = App.start(Routes.class)) {
            Routes routes = plain.bean(Routes.class);
            MeterRegistry meters = plain.bean(MeterRegistry.class);
            CompletableFuture<HttpResponse<String>> parked = plain.send("/narrow/hold");
            routes.entered.acquire();
            eventually(() -> meters.get("coppice.roots.live").tag("kind", "request").gauge().value() == 1);
            assertThat(meters.get("coppice.tasks.live").gauge().value()).isZero();
            assertThat(plain.json("/actuator/runtime/tasks").at("/trees/0/kind").asString()).isEqualTo("request");
            routes.release.release();
            parked.join();
            eventually(() -> meters.get("coppice.roots.duration").tag("kind", "request").functionTimer().count() == 1);
        }
    }

    @Test
    void aHeaderShortensTheDeadlineButNeverLengthensIt() {
        assertThat(number("/unbounded/left")).isEqualTo(-1);
        assertThat(number("/left", HEADER, "60000")).isBetween(1L, 60_000L);
        assertThat(app.get("/left", HEADER, "0").statusCode()).isEqualTo(504);
        for (String ignored : List.of("99999999", "-5", "soon", "1e3", "99999999999999999999999")) {
            assertThat(number("/left", HEADER, ignored)).isBetween(60_001L, 600_000L);
        }
    }

    @Test
    void theTimeLeftGoesDownstream() {
        assertThat(number("/relay", HEADER, "60000")).isBetween(1L, 60_000L);
    }

    @Test
    void downloadsEventStreamsAndAsyncResultsOutliveTheTimeout() {
        CompletableFuture<HttpResponse<String>> events = app.send("/second/events");
        assertThat(app.get("/second/download").body()).hasSize(Routes.CHUNKS);
        assertThat(events.join().body()).contains("first", "after the timeout");
        assertThat(app.get("/later").body()).isEqualTo("later");
    }

    @Test
    void aResponseThatIsCutAfterItsStatusLooksBroken() {
        assertThatThrownBy(() -> app.get("/short/cut")).hasCauseInstanceOf(IOException.class);
    }
}
