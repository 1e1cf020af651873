package dev.coppice.test;

import dev.coppice.TaskRuntime;
import dev.coppice.TaskRuntimeBuilder;
import dev.coppice.Tasks;
import dev.coppice.internal.Engine;
import dev.coppice.internal.EngineBuilder;
import dev.coppice.internal.util.Nanos;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Time that moves only when a test says so. It drives the deadlines, {@link Tasks#sleep}, intervals, timed waits and
 * restart back-off of one runtime, but neither {@link Thread#sleep} nor the shutdown budget.
 *
 * {@snippet :
 * Task<Report> report = runtime.root("report").timeout(Duration.ofHours(1)).spawn(reports::build);
 * clock.advance(Duration.ofHours(1));
 * assertThrows(DeadlineExceededException.class, report::join);
 * }
 *
 * <p>The test's own thread must not wait for manual time, so spawn the code under test as a root. A task that is
 * blocked in something other than Coppice, such as a latch or a socket, counts as idle.
 */
public final class ManualClock {

    private final ManualTimers timers = new ManualTimers();
    private volatile @Nullable Engine engine;

    /** Makes a clock that stands at zero. */
    public ManualClock() {}

    /**
     * Builds a runtime that runs on this clock.
     *
     * @throws IllegalStateException if the clock already has one
     */
    public synchronized TaskRuntime build(TaskRuntimeBuilder builder) {
        if (engine != null) {
            throw new IllegalStateException("This clock already drives a runtime. Make another ManualClock.");
        }
        Engine built = ((EngineBuilder) builder).timers(timers).build();
        engine = built;
        return built;
    }

    /** How far the clock has been advanced. */
    public Duration elapsed() {
        return Duration.ofNanos(timers.now());
    }

    /**
     * Moves time forward, one timer at a time, and {@linkplain #awaitIdle lets tasks react} before and after each. So
     * a timer that a task sets on the way fires in the same call, if it is due.
     *
     * @throws IllegalArgumentException if {@code duration} is negative
     * @throws AssertionError if tasks do not come to rest
     */
    public void advance(Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException("Time cannot go back by " + duration.negated() + ".");
        }
        long target = Math.min(Nanos.plus(timers.now(), Nanos.of(duration)), Nanos.FOREVER - 1);
        do {
            awaitIdle();
        } while (timers.step(target));
    }

    /**
     * Waits until every task has ended or is blocked, and every cancellation has been delivered.
     *
     * @throws AssertionError if that takes 30 seconds of real time; the message names a task that keeps running
     */
    public void awaitIdle() {
        Engine driven = engine;
        if (driven == null) {
            throw new IllegalStateException("This clock drives no runtime yet. Call build(...) first.");
        }
        Quiescence.await(driven.context());
    }
}
