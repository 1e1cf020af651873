package dev.coppice;

import static dev.coppice.Support.waitForever;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.test.ManualClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TimeTest extends Contract {

    @Test
    void deadlineListsWhatWasUnfinishedAndWhatItWaitedFor(ManualClock clock) {
        Task<Object> task = runtime.spawnRoot("r", () -> runtime.scope("page", HOUR,
                scope -> scope.spawn("price", () -> Tasks.sleep(ofHours(2))).join()));
        clock.advance(HOUR.minusNanos(1));
        assertThat(task.isDone()).isFalse();
        clock.advance(ofNanos(1));
        assertThatThrownBy(task::join).isInstanceOfSatisfying(DeadlineExceededException.class, exceeded ->
                assertThat(exceeded.unfinished()).contains("r > page > price, waiting for sleep"));
    }

    @Test
    void deadlineIsTheEarlierOfOwnAndInherited(ManualClock clock) {
        runtime.runScope("s", HOUR, scope -> {
            clock.advance(ofMinutes(10));
            assertThat(scope.task("a").timeout(ofHours(2)).spawn(Tasks::remaining).join()).contains(ofMinutes(50));
            assertThat(scope.task("b").timeout(ofMinutes(1)).spawn(Tasks::remaining).join()).contains(ofMinutes(1));
        });
        assertThat(Tasks.remaining()).isEmpty();
    }

    @Test
    void resultDoesNotWinIfARequiredChildWasCutShort() {
        assertThatThrownBy(() -> runtime.scope("s", ofMillis(5), scope -> scope.spawn("a", () -> waitForever())))
                .isInstanceOf(DeadlineExceededException.class);
    }

    @Test
    void resultWinsIfOnlyAnOptionalChildWasCutShort(ManualClock clock) {
        Task<String> task = runtime.spawnRoot("r", () -> runtime.scope("s", HOUR, scope -> {
            Task<String> early = scope.spawn("early", () -> "result");
            scope.task("late").optional().spawn(() -> waitForever());
            catchThrowable(Support::waitForever);
            return early.join();
        }));
        clock.advance(HOUR);
        assertThat(task.join()).isEqualTo("result");
    }

    @Test
    void requiredChildsOwnTimeoutFailsTheScope() {
        assertThatThrownBy(() -> runtime.scope("s", scope -> {
            scope.task("a").timeout(ofMillis(1)).spawn(() -> waitForever());
            return waitForever();
        })).isInstanceOf(DeadlineExceededException.class).hasMessageContaining("s > a ran past its timeout of 1 ms");
    }

    @Test
    void innerTimeoutIsCaughtAndTheOuterBodyGoesOnUninterrupted() {
        boolean interrupted = runtime.scope("outer", HOUR, _ -> {
            assertThatThrownBy(() -> runtime.scope("inner", ofMillis(1), _ -> waitForever()))
                    .isInstanceOf(DeadlineExceededException.class);
            return Tasks.isCancelled();
        });
        assertThat(interrupted).isFalse();
    }

    @Test
    void zeroNegativeAndLargestDurationsBehave() {
        for (Duration none : List.of(Duration.ZERO, ofSeconds(-1), ofSeconds(Long.MIN_VALUE))) {
            assertThatThrownBy(() -> runtime.scope("s", none, _ -> Support.fail(boom)))
                    .isInstanceOf(DeadlineExceededException.class);
            Tasks.sleep(none);
        }
        for (Duration huge : List.of(ofSeconds(Long.MAX_VALUE, 999_999_999), ofNanos(Long.MAX_VALUE - 1))) {
            assertThat(runtime.<Integer, RuntimeException>scope("s", huge, scope -> scope.spawn("a", () -> {
                Tasks.sleep(ofMillis(15));
                return 1;
            }).join())).isOne();
        }
    }

    @Test
    void nothingFiresEarly() {
        runtime.runScope("s", scope -> IntStream.range(0, 2000).forEach(i -> scope.spawn("sleeper", () -> {
            long start = System.nanoTime();
            Tasks.sleep(ofNanos(i * 13_001L));
            assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(i * 13_001L);
        })));
    }

    @Test
    void deadlineFiresWhileCheckpointLoopsFillEveryWorker() {
        assertThatThrownBy(() -> runtime.runScope("s", ofMillis(50), scope -> {
            for (int i = 0; i < 4 * Runtime.getRuntime().availableProcessors(); i++) {
                scope.spawn("loop", () -> Stream.generate(() -> 1).forEach(_ -> Tasks.checkpoint()));
            }
        })).isInstanceOf(DeadlineExceededException.class);
    }

    @Test
    void intervalDoesNotDriftAndFollowsItsPolicyForMissedTicks(ManualClock clock) {
        assertThat(ticks(clock, Interval.MissedTicks.SKIP, 0)).containsExactly(0L, 35L, 40L, 50L, 60L);
        assertThat(ticks(clock, Interval.MissedTicks.BURST, 0)).containsExactly(0L, 35L, 36L, 37L, 40L);
        assertThat(ticks(clock, Interval.MissedTicks.DELAY, 0)).containsExactly(0L, 35L, 45L, 55L, 65L);
        assertThat(ticks(clock, Interval.MissedTicks.SKIP, 4).getLast()).isBetween(60L, 63L);
    }

    /** The seconds at which a 10 s interval ticks, if the first tick's work takes 35 s and the others' 1 s. */
    private List<Long> ticks(ManualClock clock, Interval.MissedTicks policy, int jitter) {
        Duration start = clock.elapsed();
        Task<List<Long>> task = runtime.spawnRoot("ticker", () -> {
            Interval interval = runtime.interval(ofSeconds(10), policy, ofSeconds(jitter));
            List<Long> seconds = new ArrayList<>();
            while (seconds.size() < 5) {
                interval.tick();
                seconds.add(clock.elapsed().minus(start).toSeconds());
                Tasks.sleep(ofSeconds(seconds.size() == 1 ? 35 : 1));
            }
            return seconds;
        });
        clock.advance(HOUR);
        return task.join();
    }
}
