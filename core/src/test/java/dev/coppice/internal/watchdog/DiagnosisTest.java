package dev.coppice.internal.watchdog;

import static dev.coppice.Support.eventually;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.Contract;
import dev.coppice.Limit;
import dev.coppice.OverloadedException;
import dev.coppice.Task;
import dev.coppice.Tasks;
import dev.coppice.internal.Engine;
import dev.coppice.internal.EngineBuilder;
import dev.coppice.internal.overload.AdmissionControl;
import dev.coppice.internal.tree.TreeContext;
import dev.coppice.snapshot.Finding;
import dev.coppice.spi.Extensions;
import dev.coppice.test.ManualClock;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Takes the samples itself, on a clock that skips. A window is an hour, so real time plays no part. */
class DiagnosisTest extends Contract {
    private long skipped;
    private final WatchSettings settings = new WatchSettings(0, 0, HOUR.toNanos(), () -> System.nanoTime() + skipped);
    private Sampler sampler;
    private Diagnosis diagnosis;

    @Override
    protected void configure(EngineBuilder builder) {
        builder.limit("one", 1, 2, HOUR);
    }

    @BeforeEach
    void watch() {
        Engine engine = Engine.of(runtime);
        TreeContext context = engine.context();
        sampler = new Sampler(context, settings, engine::bounds);
        diagnosis = new Diagnosis(context, new AdmissionControl(context), settings, sampler,
                new Stalls(context.background()), () -> null, engine::bounds);
    }

    private List<Finding> diagnose() {
        return diagnosis.findings(sampler.history.profiles(), List.of());
    }

    private Stream<Finding.Type> after(int samples) {
        for (int sample = 0; sample < samples; sample++) {
            skipped += settings.samplePeriod();
            sampler.sampleIfDue();
        }
        return diagnose().stream().map(Finding::type);
    }

    @Test
    void aRefusalIsAFindingAtOnceAndForOneWindow() {
        Limit limit = runtime.limit("one");
        assertThat(after(1)).isEmpty();
        assertThatThrownBy(() -> limit.run(() -> limit.run(() -> {}))).isInstanceOf(OverloadedException.class);
        assertThat(after(0)).containsExactly(Finding.Type.SATURATED_LIMIT);
        assertThat(after(10)).containsExactly(Finding.Type.SATURATED_LIMIT);
        assertThat(after(1)).isEmpty();
    }

    @Test
    void aHalfFullLineIsAFindingOnlyIfItStays(ManualClock clock) {
        runtime.runScope("s", scope -> {
            IntStream.range(0, 2).forEach(_ -> scope.spawn("t", () -> runtime.limit("one").call(this::startAndHold)));
            clock.awaitIdle();
            List<Finding.Type> early = after(2).toList();
            List<Finding.Type> later = after(1).toList();
            release.complete(null);
            assertThat(List.of(early, later)).containsExactly(List.of(), List.of(Finding.Type.SATURATED_LIMIT));
        });
        assertThat(after(1)).isEmpty();
    }

    @Test
    void aCancelledTaskHasTwoSamplesToEnd() throws InterruptedException {
        Task<Boolean> stubborn = runtime.spawnRoot("stubborn", this::startAndHold);
        started.await();
        stubborn.cancel();
        assertThat(after(1)).isEmpty();
        assertThat(after(1)).containsExactly(Finding.Type.IGNORED_CANCELLATION);
        release.complete(null);
    }

    @Test
    void tasksMustGrowAtEverySampleOfAWindow() {
        runtime.runScope("s", scope -> {
            List<Long> found = IntStream.range(0, 11).mapToObj(_ -> {
                IntStream.range(0, 10).forEach(_ -> scope.spawn("t", this::startAndHold));
                return after(1).filter(Finding.Type.TASK_GROWTH::equals).count();
            }).toList();
            long afterAPause = after(1).count();
            release.complete(null);
            assertThat(found.indexOf(1L)).isEqualTo(10);
            assertThat(afterAPause).isZero();
        });
    }

    @Test
    void timeoutsStayAFindingForOneWindow() {
        after(1);
        catchThrowable(() -> runtime.rootScope("request", "page").timeout(Duration.ZERO).run(_ -> {}));

        assertThat(after(9)).containsExactly(Finding.Type.TIMEOUTS);
        assertThat(after(1)).isEmpty();
        assertThat(sampler.history.profiles()).singleElement()
                .matches(page -> page.recent().ended() == 0 && page.total().timedOut() == 1);
    }

    @Test
    void aRemedyIsSizedByTheTrafficWhileTheTroubleLasted(ManualClock clock) {
        Limit limit = runtime.limit("one");
        after(10);
        Task<Void> holder = runtime.spawnRoot("holder", () -> limit.run(() -> {
            IntStream.range(0, 6).forEach(_ -> catchThrowable(() -> limit.run(() -> {})));
            Tasks.sleep(ofMinutes(10));
        }));
        clock.awaitIdle();
        assertThat(diagnose().getFirst().remedy()).contains("None of its permits has come back yet");
        clock.advance(ofMinutes(10));
        holder.join();
        after(3);
        limit.run(() -> catchThrowable(() -> limit.run(() -> {}))); // A blip is not what the remedy is for.
        after(5);

        // Seven callers in six minutes, for ten minutes each, and a quarter more.
        assertThat(diagnose().getFirst().remedy()).contains("15 permits would serve them all",
                "If that time is normal, set coppice.limits.one.permits to 2, and then look again.");
    }

    @Test
    void aCancelledTaskThatIsBlockedHasItsLineNamedAndWhatToCallInstead() {
        Object monitor = new Object();
        synchronized (monitor) {
            List<Task<Boolean>> tasks = List.of(
                    runtime.spawnRoot("joiner", () -> release.join() == null),
                    runtime.spawnRoot("locker", () -> {
                        synchronized (monitor) {
                            return true;
                        }
                    }));
            eventually(() -> Extensions.of(runtime).diagnostics().dumpTasks("", 2).groups().stream()
                    .allMatch(group -> "other".equals(group.waitingFor())));
            tasks.forEach(Task::cancel);
            after(2);
            try {
                eventually(() -> diagnose().toString().matches("(?s).*in CompletableFuture.join\\(\\), at "
                        + "\\S*DiagnosisTest.java:\\d+.*Call get\\(\\).*synchronized code, at "
                        + "\\S*DiagnosisTest.java:\\d+.*lockInterruptibly.*"));
            } finally {
                release.complete(null);
            }
        }
    }
}
