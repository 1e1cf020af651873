package dev.coppice.internal;

import static java.util.Objects.requireNonNull;

import dev.coppice.CancellationToken;
import dev.coppice.SchedulerType;
import dev.coppice.internal.scheduler.Scheduler;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.util.Nanos;
import dev.coppice.spi.RuntimeScheduler;
import java.time.Duration;

/** The {@link RuntimeScheduler}. */
record EngineScheduler(Scheduler scheduler, Timers timers) implements RuntimeScheduler {
    @Override
    public SchedulerType type() {
        return scheduler.type();
    }

    @Override
    public int workers() {
        return scheduler.carriers().parallelism();
    }

    @Override
    public boolean takesRequests() {
        return scheduler.takesRequests();
    }

    @Override
    public Thread newThread(Runnable body) {
        return scheduler.newThread(body);
    }

    @Override
    public CancellationToken.Registration schedule(Duration delay, Runnable action) {
        return timers.schedule(Nanos.plus(timers.now(), Nanos.of(delay)), requireNonNull(action, "action"))::cancel;
    }
}
