package dev.coppice.autoconfigure.resilience4j;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.inATask;
import static dev.coppice.autoconfigure.Support.waitForever;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.DeadlineExceededException;
import dev.coppice.Task;
import dev.coppice.TaskCancelledException;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Support;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import io.github.resilience4j.retry.MaxRetriesExceededException;
import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** The application's ordinary breakers and retries, around calls that Coppice cancels. */
class OwnBreakerTest {
    private static final String HEADER = "X-Request-Timeout-Ms";
    private static App app;
    private static TaskRuntime runtime;
    private static Client client;
    private static CircuitBreakerRegistry breakers;

    @BeforeAll
    static void start() {
        app = App.start(List.of(App.WithoutDatabase.class, Client.class, Page.class),
                "coppice.web.deadline-header.accept=true", "coppice.web.request-timeout=1h",
                "coppice.web.paths[0].pattern=/short", "coppice.web.paths[0].request-timeout=500ms",
                "resilience4j.retry.instances.patient.wait-duration=1h", "coppice.tasks.interrupt-again-after=0",
                "resilience4j.retry.instances.picky.wait-duration=1h",
                "resilience4j.retry.instances.picky.fail-after-max-attempts=true",
                "resilience4j.retry.instances.picky.result-predicate=" + NeverGoodEnough.class.getName(),
                "resilience4j.circuitbreaker.instances.guarded.sliding-window-size=10",
                "coppice.limits.guarded.permits=1", "coppice.limits.guarded.circuit-breaker=guarded",
                "coppice.limits.picky.permits=1", "coppice.limits.picky.retry=picky");
        runtime = app.bean(TaskRuntime.class);
        client = app.bean(Client.class);
        breakers = app.bean(CircuitBreakerRegistry.class);
        app.get("/warm-up");
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @BeforeEach
    void reset() {
        breakers.getAllCircuitBreakers().forEach(CircuitBreaker::reset);
        client.entered().drainPermits();
    }

    private static int recorded() {
        return breakers.circuitBreaker("stock").getMetrics().getNumberOfBufferedCalls();
    }

    @Test
    void aLostRaceAndASiblingsFailureDoNotCount() {
        assertThat(runtime.<Object>race("race", List.of(client::hang, () -> {
            client.entered().acquire();
            return "won";
        }))).isEqualTo("won");
        assertThatThrownBy(() -> runtime.runScope("page", scope -> {
            scope.spawn("direct", () -> breakers.circuitBreaker("stock").executeCallable(client::hang));
            client.entered().acquire();
            throw new ArithmeticException();
        })).isInstanceOf(ArithmeticException.class);
        assertThat(recorded()).isZero();
    }

    @Test
    void shutdownDoesNotCount() throws InterruptedException {
        TaskRuntime other = TaskRuntime.builder().build();
        Task<Object> call = other.spawnRoot("call", client::hang);
        client.entered().acquire();
        other.shutdown(Duration.ZERO);
        eventually(call::isDone);
        assertThat(recorded()).isZero();
    }

    @Test
    void theServersOwnDeadlineCounts() {
        assertThat(app.get("/short", HEADER, "60000").statusCode()).isEqualTo(504);
        assertThat(recorded()).isOne();
    }

    @Test
    void aCallersDeadlineCountsUnlessItCutsTheCallWithin200Ms() {
        CircuitBreaker stock = breakers.circuitBreaker("stock");
        for (long millis : new long[] {199, 200}) {
            runtime.rootScope("request", "impatient").clientTimeout(Duration.ofMillis(300)).run(_ -> {
                Throwable cut = catchThrowable(Support::waitForever);
                stock.acquirePermission();
                stock.onError(millis, TimeUnit.MILLISECONDS, cut);
            });
            assertThat(recorded()).isEqualTo(millis < 200 ? 0 : 1);
        }
    }

    @Test
    void impatientCallersOpenABreakerOnADownstreamThatHangs() {
        assertThat(app.get("/long", HEADER, "2000").statusCode()).isEqualTo(504);
        assertThat(recorded()).isOne();
        assertThatThrownBy(() -> runtime.rootScope("request", "impatient").clientTimeout(Duration.ofSeconds(2))
                .run(_ -> runtime.limit("guarded").call(() -> waitForever())))
                .isInstanceOf(DeadlineExceededException.class);
        assertThat(breakers.circuitBreaker("guarded").getMetrics().getNumberOfFailedCalls()).isOne();
    }

    @Test
    void aRacesLoserDoesNotCountHowEverLongItTook() {
        CircuitBreaker stock = breakers.circuitBreaker("stock");
        CountDownLatch running = new CountDownLatch(1);
        runtime.<Object>race("race", List.of(() -> {
            running.countDown();
            stock.onError(1, TimeUnit.HOURS, catchThrowable(Support::waitForever));
            return "lost";
        }, () -> running.await(1, TimeUnit.HOURS)));
        assertThat(recorded()).isZero();
    }

    @Test
    void theRegistryHandsOutOneObjectForEachBreaker() {
        CircuitBreaker stock = breakers.circuitBreaker("stock");
        assertThat(breakers.find("stock")).containsSame(stock);
        assertThat(breakers.getAllCircuitBreakers()).contains(stock);
    }

    @Test
    void anUndeclaredExceptionPassesAsItIs() {
        IOException undeclared = new IOException();
        assertThatThrownBy(() -> breakers.circuitBreaker("stock").executeSupplier(() -> {
            throw OwnBreakerTest.<RuntimeException>undeclared(undeclared);
        })).isSameAs(undeclared);
    }

    @Test
    void aCancelledCallIsNotRetried() {
        Retry patient = app.bean(RetryRegistry.class).retry("patient");
        assertThat(inATask(runtime, cancel -> patient.executeRunnable(() -> {
            cancel.run();
            Tasks.checkpoint();
        }))).isInstanceOf(TaskCancelledException.class);
    }

    @Test
    void aRetryThatTheDeadlineCutsIsNoSuccess() {
        assertThatThrownBy(() -> runtime.scope("page", ofMinutes(1), _ -> runtime.limit("picky").call(() -> "poor")))
                .isInstanceOf(MaxRetriesExceededException.class);
        assertThat(app.bean(RetryRegistry.class).retry("picky").getMetrics()
                .getNumberOfSuccessfulCallsWithRetryAttempt()).isZero();
    }

    public static class NeverGoodEnough implements Predicate<Object> {
        @Override
        public boolean test(Object result) {
            return true;
        }
    }

    static class Client {
        private final Semaphore entered = new Semaphore(0);

        @io.github.resilience4j.circuitbreaker.annotation.CircuitBreaker(name = "stock")
        public Object hang() throws InterruptedException {
            entered.release();
            return waitForever();
        }

        public Semaphore entered() {
            return entered;
        }
    }

    @RestController
    record Page(Client client) {
        @GetMapping({"/long", "/short"})
        Object page() throws InterruptedException {
            return client.hang();
        }
    }

    @SuppressWarnings("unchecked")
    private static <X extends Throwable> X undeclared(Throwable thrown) throws X {
        throw (X) thrown;
    }
}
