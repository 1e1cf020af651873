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
record ScopedTaskScheduler(TaskScheduler delegate, TaskRuntime runtime, Timetable timetable) implements TaskScheduler {

    /** How Spring describes a method's task. A lambda's description differs each time, and is no use as a name. */
    private static final Pattern METHOD = Pattern.compile("(?:.*[.$])?(\\w+\\.\\w+)");

    private static Timetable.Job jobOf(Runnable task, @Nullable Duration delay) {
        Matcher method = METHOD.matcher(task.toString());
        return new Timetable.Job(method.matches() ? method.group(1) : "scheduled",
                task instanceof SchedulingAwareRunnable aware ? aware.getQualifier() : null, delay);
    }

    private Runnable scoped(Runnable task) {
        return scoped(task, jobOf(task, null));
    }

    private Runnable scoped(Runnable task, Timetable.Job job) {
        return new SchedulingAwareRunnable() {
            @Override
            public void run() {
                timetable.during(job, () -> runtime.rootScope(RootScope.SCHEDULED, job.name).run(_ -> task.run()));
            }

            @Override
            public @Nullable String getQualifier() {
                return job.qualifier;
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
        Timetable.Job job = jobOf(task, delay);
        return timetable.watch(job, Duration.between(getClock().instant(), startTime),
                () -> delegate.scheduleWithFixedDelay(scoped(task, job), startTime, delay));
    }

    @Override
    public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, Duration delay) {
        Timetable.Job job = jobOf(task, delay);
        return timetable.watch(job, Duration.ZERO, () -> delegate.scheduleWithFixedDelay(scoped(task, job), delay));
    }
}
