package dev.coppice.autoconfigure.resilience4j;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.runner;
import static dev.coppice.autoconfigure.Support.waitForever;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.DeadlineExceededException;
import dev.coppice.Limit;
import dev.coppice.OverloadedException;
import dev.coppice.Task;
import dev.coppice.TaskAbortedException;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import io.github.resilience4j.ratelimiter.RequestNotPermitted;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import tools.jackson.databind.JsonNode;

class ResilienceTest {
    private static App app;
    private static TaskRuntime runtime;
    private static CircuitBreaker breaker;
    private final AtomicInteger attempts = new AtomicInteger();

    @BeforeAll
    static void start() {
        app = App.start(Object.class,
                "coppice.limits.quick.permits=1", "coppice.limits.quick.max-waiters=0",
                "coppice.limits.quick.retry=quick", "coppice.limits.quick.circuit-breaker=stock",
                "coppice.limits.patient.permits=1", "coppice.limits.patient.retry=patient",
                "coppice.limits.rated.permits=1", "coppice.limits.rated.rate-limiter=once",
                "resilience4j.retry.instances.quick.wait-duration=1ms",
                "resilience4j.retry.instances.patient.wait-duration=1h",
                "resilience4j.circuitbreaker.instances.stock.sliding-window-size=3",
                "resilience4j.ratelimiter.instances.once.limit-for-period=1",
                "resilience4j.ratelimiter.instances.once.limit-refresh-period=1h",
                "resilience4j.bulkhead.instances.own.max-concurrent-calls=7");
        runtime = app.bean(TaskRuntime.class);
        breaker = app.bean(CircuitBreakerRegistry.class).circuitBreaker("stock");
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @BeforeEach
    void closeBreaker() {
        breaker.reset();
    }

    private Object fail() throws IOException {
        attempts.incrementAndGet();
        throw new IOException("down");
    }

    private Object hang() throws InterruptedException {
        attempts.incrementAndGet();
        return waitForever();
    }

    @Test
    void failuresAreRetriedAndOpenTheBreakerWhichTheEndpointShows() {
        assertThatThrownBy(() -> runtime.limit("quick").call(this::fail)).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> runtime.limit("quick").call(this::fail)).isInstanceOf(CallNotPermittedException.class);
        assertThat(attempts).hasValue(3);
        JsonNode endpoint = app.json("/actuator/runtime");
        assertThat(endpoint.at("/circuitBreakers/stock/state").asString()).isEqualTo("OPEN");
        assertThat(endpoint.at("/bulkheads/own/permits").asInt()).isEqualTo(7);
    }

    @Test
    void cancellationsAndRefusalsAreNeitherRecordedNorRetried() {
        long refused = runtime.snapshot().limits().get("quick").refused();
        Task<Object> holder = runtime.spawnRoot("holder", () -> runtime.limit("quick").call(this::hang));
        eventually(() -> attempts.get() == 1);
        assertThatThrownBy(() -> runtime.limit("quick").call(this::fail)).isInstanceOf(OverloadedException.class);
        holder.cancel();
        assertThatThrownBy(holder::join).isInstanceOf(TaskAbortedException.class);
        assertThat(attempts).hasValue(1);
        assertThat(runtime.snapshot().limits().get("quick").refused()).isEqualTo(refused + 1);
        assertThat(breaker.getMetrics().getNumberOfBufferedCalls()).isZero();
    }

    @Test
    void runningIntoTheCallsOwnTimeoutOpensTheBreaker() {
        assertThatThrownBy(() -> runtime.limit("quick").call(ofMillis(5), this::hang))
                .isInstanceOf(DeadlineExceededException.class);
        assertThat(breaker.getState()).isEqualTo(CircuitBreaker.State.OPEN);
    }

    @Test
    void backOffHoldsNoPermit() {
        Task<Object> caller = runtime.spawnRoot("caller", () -> runtime.limit("patient").call(this::fail));
        eventually(() -> attempts.get() == 1 && runtime.limit("patient").inUse() == 0);
        assertThat(caller.cancel()).isTrue();
    }

    @Test
    void backOffDoesNotStartIfItWouldEndPastTheDeadline() {
        assertThatThrownBy(() -> runtime.scope("page", ofMinutes(30), _ -> runtime.limit("patient").call(this::fail)))
                .isInstanceOf(IOException.class);
    }

    @Test
    void theRateLimiterRefusesBeforeThePermit() {
        runtime.limit("rated").run(() -> {});
        assertThatThrownBy(() -> runtime.limit("rated").run(() -> {})).isInstanceOf(RequestNotPermitted.class);
        assertThat(runtime.snapshot().limits().get("rated").acquired()).isOne();
    }

    @Test
    void aMissingInstanceOrLibraryStopsStartUp() {
        ApplicationContextRunner naming =
                runner().withPropertyValues("coppice.limits.a.permits=1", "coppice.limits.a.circuit-breaker=b");
        naming.run(context -> assertThat(context).getFailure().rootCause()
                .hasMessageContaining("resilience4j.circuitbreaker.instances.b"));
        naming.withClassLoader(new FilteredClassLoader("io.github.resilience4j")).run(context ->
                assertThat(context).getFailure().rootCause().hasMessageContaining("resilience4j-spring-boot4"));
    }

    @Test
    void aMapTakesEachPermitBeforeItSpawns() {
        Limit limit = runtime.limit("patient");
        Task<List<Integer>> map = limit.call(() -> {
            Task<List<Integer>> root = runtime.spawnRoot("map", () -> runtime.map(limit, List.of(1, 2), item -> item));
            eventually(() -> limit.waiting() == 1);
            assertThat(runtime.snapshot().tasks().live()).isOne();
            return root;
        });
        assertThat(map.join()).containsExactly(1, 2);
    }
}
