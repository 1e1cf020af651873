package dev.coppice.internal.task;

import static dev.coppice.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.WhenFull;
import dev.coppice.internal.Engine;
import dev.coppice.internal.EngineBuilder;
import dev.coppice.internal.pool.PoolSettings;
import dev.coppice.internal.pool.ThreadPool;
import dev.coppice.internal.thread.InterruptDispatcher;
import dev.coppice.internal.timer.WheelTimers;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Work whose platform thread was refused is done once the system has room, though no other work follows it. */
class RefusedThreadTest {
    private final AtomicBoolean done = new AtomicBoolean();
    private volatile boolean refuses = true;

    @Test
    void theWatchdogAsksAgainForTheTimerThread() {
        WheelTimers timers = new WheelTimers(this::start);
        try (TaskRuntime _ = ((EngineBuilder) TaskRuntime.builder()).timers(timers).build()) {
            timers.schedule(0, () -> done.set(true));
            assertThat(done).isFalse();

            refuses = false;

            eventually(done::get);
        }
    }

    @Test
    void aDispatcherThatIsSummonedAgainMakesTheDelivery() {
        InterruptDispatcher interrupts = new InterruptDispatcher(this::start);
        interrupts.execute(() -> done.set(true));
        assertThat(interrupts.isIdle()).isFalse();

        refuses = false;
        interrupts.summon();

        eventually(interrupts::isIdle);
        assertThat(done).isTrue();
        interrupts.close();
    }

    @Test
    void aPoolThreadThatIsRefusedLeavesNoCountBehind() {
        try (TaskRuntime runtime = TaskRuntime.builder().build()) {
            ThreadPool pool = new ThreadPool(
                    PoolSettings.blocking(1, 0, WhenFull.REFUSE, true), Engine.of(runtime).context().timers(),
                    this::start);
            Function<Callable<Integer>, Task<Integer>> spawn = body -> Engine.of(runtime).root("t").spawnOn(pool, body);
            assertThatThrownBy(() -> spawn.apply(() -> 1)).isInstanceOf(OutOfMemoryError.class);

            refuses = false;

            assertThat(spawn.apply(() -> pool.snapshot().active()).join()).isOne();
            assertThat(pool.snapshot().active()).isZero();
            pool.close();
        }
    }

    @Test
    void jobsThatQueuedDuringARefusedStartAllEnd() {
        try (TaskRuntime runtime = TaskRuntime.builder().build()) {
            AtomicReference<Runnable> meanwhile = new AtomicReference<>(() -> {});
            PoolSettings settings = PoolSettings.blocking(1, 5000, WhenFull.REFUSE, true);
            ThreadPool pool = new ThreadPool(settings, Engine.of(runtime).context().timers(), thread -> {
                meanwhile.getAndSet(() -> {}).run();
                start(thread);
            });
            Function<Callable<Integer>, Task<Integer>> spawn =
                    body -> Engine.of(runtime).root("t").observed().spawnOn(pool, body);
            List<Task<Integer>> queued = new ArrayList<>();
            meanwhile.set(() -> IntStream.range(0, 5000).forEach(_ -> queued.add(spawn.apply(() -> 1))));

            assertThatThrownBy(() -> spawn.apply(() -> 1)).isInstanceOf(OutOfMemoryError.class);

            eventually(() -> queued.stream().allMatch(Task::isDone) && pool.snapshot().active() == 0);
            assertThat(queued).hasSize(5000).map(Task::state).containsOnly(Task.State.FAILED);
            pool.close();
        }
    }

    private void start(Thread thread) {
        if (refuses) {
            throw new OutOfMemoryError("unable to create native thread");
        }
        thread.start();
    }
}
