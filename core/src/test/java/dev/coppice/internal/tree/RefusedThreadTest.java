package dev.coppice.internal.tree;

import static dev.coppice.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.TaskRuntime;
import dev.coppice.internal.EngineBuilder;
import dev.coppice.internal.thread.InterruptDispatcher;
import dev.coppice.internal.timer.WheelTimers;
import java.util.concurrent.atomic.AtomicBoolean;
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

    private void start(Thread thread) {
        if (refuses) {
            throw new OutOfMemoryError("unable to create native thread");
        }
        thread.start();
    }
}
