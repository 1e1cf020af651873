package dev.coppice.test;

import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.platform.testkit.engine.EngineTestKit;

class CoppiceExtensionTest {

    @Test
    void tidyTestPasses() {
        assertThat(failureOf("tidy")).isEmpty();
    }

    @Test
    void jobThatHasCompletedItsFutureIsNoLeak() {
        assertThat(failureOf("joining")).isEmpty();
    }

    @Test
    void leakedTaskPermitAndTimerAreNamed() {
        assertThat(failureOf("leaky")).contains("leaked task forgotten", "permit(s) of limit 'db'", "1 timer(s)");
    }

    @Test
    void stallFailsTheTestOnRequest() {
        assertThat(failureOf("stalling")).contains("hog stalled");
    }

    private static String failureOf(String method) {
        return EngineTestKit.engine("junit-jupiter")
                .selectors(selectMethod(Samples.class, method, TaskRuntime.class)).execute().testEvents()
                .assertStatistics(tests -> tests.started(1)).executions().failed().stream()
                .map(test -> test.getTerminationInfo().getExecutionResult().getThrowable().orElseThrow().getMessage())
                .collect(Collectors.joining());
    }

    /** Run only by the tests above. */
    static class Samples {

        @RegisterExtension
        static final CoppiceExtension COPPICE = new CoppiceExtension(runtime -> runtime.limit("db", 1)).failOnStall();

        @Test
        void tidy(TaskRuntime runtime) {
            assertThat(runtime.root("cancelled").timeout(ofHours(1)).spawn(() -> Tasks.sleep(ofHours(1))).cancel())
                    .isTrue();
        }

        /** The job's thread stays busy until the check for leaks has had to pause. */
        @Test
        void joining(TaskRuntime runtime) {
            Thread test = Thread.currentThread();
            CompletableFuture<Void> result = new CompletableFuture<>();
            runtime.newExecutor().execute(() -> {
                result.complete(null);
                while (test.getState() != Thread.State.TIMED_WAITING) {
                    Thread.onSpinWait();
                }
            });
            result.join();
        }

        @Test
        void leaky(TaskRuntime runtime) {
            runtime.spawnRoot("forgotten", () -> runtime.limit("db").run(() -> Tasks.sleep(ofHours(1))));
            Awaitility.await().until(() -> runtime.snapshot().scheduler().timers() == 1);
        }

        @Test
        void stalling(TaskRuntime runtime) {
            AtomicBoolean stop = new AtomicBoolean();
            Task<Void> hog = runtime.spawnRoot("hog", () -> {
                while (!stop.get()) {
                    Thread.onSpinWait();
                }
            });
            Awaitility.await().until(() -> runtime.snapshot().stalls().stream().anyMatch(s -> "hog".equals(s.task())));
            stop.set(true);
            hog.join();
        }
    }
}
