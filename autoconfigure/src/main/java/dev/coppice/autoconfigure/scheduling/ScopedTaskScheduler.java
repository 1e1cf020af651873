package dev.coppice.autoconfigure.scheduling;

import dev.coppice.RootScope;
import dev.coppice.TaskRuntime;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ScheduledFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.SchedulingAwareRunnable;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.Trigger;

/** Leaves the timing and the threads to another scheduler, and opens a root scope around each run. */
record ScopedTaskScheduler(TaskScheduler delegate, TaskRuntime runtime) implements TaskScheduler {

    /** How Spring describes a method's task. A lambda's description differs each time, and is no use as a name. */
    private static final Pattern METHOD = Pattern.compile("(?:.*[.$])?(\\w+\\.\\w+)");

    private Runnable scoped(Runnable task) {
        Matcher method = METHOD.matcher(task.toString());
        String name = method.matches() ? method.group(1) : "scheduled";
        return new SchedulingAwareRunnable() {
            @Override
            public void run() {
                runtime.rootScope(RootScope.SCHEDULED, name).run(_ -> task.run());
            }

            @Override
            public @Nullable String getQualifier() {
                return task instanceof SchedulingAwareRunnable aware ? aware.getQualifier() : null;
            }

            @Override
            public String toString() {
                return task.toString();
            }
        };
    }

    @Override
    public Clock getClock() {
        return delegate.getClock();
    }

    @Override
    public @Nullable ScheduledFuture<?> schedule(Runnable task, Trigger trigger) {
        return delegate.schedule(scoped(task), trigger);
    }

    @Override
    public ScheduledFuture<?> schedule(Runnable task, Instant startTime) {
        return delegate.schedule(scoped(task), startTime);
    }

    @Override
    public ScheduledFuture<?> scheduleAtFixedRate(Runnable task, Instant startTime, Duration period) {
        return delegate.scheduleAtFixedRate(scoped(task), startTime, period);
    }

    @Override
    public ScheduledFuture<?> scheduleAtFixedRate(Runnable task, Duration period) {
        return delegate.scheduleAtFixedRate(scoped(task), period);
    }

    @Override
    public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, Instant startTime, Duration delay) {
        return delegate.scheduleWithFixedDelay(scoped(task), startTime, delay);
    }

    @Override
    public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, Duration delay) {
        return delegate.scheduleWithFixedDelay(scoped(task), delay);
    }
}
