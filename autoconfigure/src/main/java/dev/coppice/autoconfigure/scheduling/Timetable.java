package dev.coppice.autoconfigure.scheduling;

import dev.coppice.snapshot.Finding;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Knows which scheduled jobs run and when each {@code fixedDelay} job is due, and so finds those that starve. */
final class Timetable {

    /** A job is starved once it is late by its own delay, or by this. */
    private static final Duration LATE = Duration.ofMinutes(1);

    private final Set<Run> running = ConcurrentHashMap.newKeySet();
    private final Map<Job, Future<?>> repeating = new ConcurrentHashMap<>();

    /** Watches a job with a fixed delay, which is first due after {@code first}, for as long as its future lasts. */
    ScheduledFuture<?> watch(Job job, Duration first, Supplier<ScheduledFuture<?>> scheduling) {
        job.due = System.nanoTime() + Math.max(0, TimeUnit.NANOSECONDS.convert(first));
        ScheduledFuture<?> future = scheduling.get();
        repeating.values().removeIf(Future::isDone);
        repeating.put(job, future);
        return future;
    }

    void during(Job job, Runnable body) {
        Run run = new Run(job, Thread.currentThread(), System.nanoTime());
        job.thread = run.thread;
        running.add(run);
        try {
            body.run();
        } finally {
            job.due = System.nanoTime() + (job.delay == null ? 0 : TimeUnit.NANOSECONDS.convert(job.delay));
            running.remove(run); // Pairs with findings(), which reads the runs and then when a job is due.
        }
    }

    List<Finding> findings(Duration patience) {
        long now = System.nanoTime();
        List<Run> runs = List.copyOf(running);
        List<Finding> findings = new ArrayList<>();
        repeating.forEach((job, future) -> {
            if (future.isDone() || runs.stream().anyMatch(run -> run.job == job)) {
                return;
            }
            Duration late = Duration.ofNanos(now - job.due);
            if (late.compareTo(patience) > 0 && (late.compareTo(job.delay) > 0 || late.compareTo(LATE) > 0)) {
                runs.stream().filter(run -> Objects.equals(run.job.qualifier, job.qualifier))
                        .min(Comparator.comparing((Run run) -> run.thread != job.thread)
                                .thenComparing(run -> run.job.delay == null).thenComparingLong(run -> run.since - now))
                        .ifPresent(culprit -> findings.add(starved(job, late, culprit, now)));
            }
        });
        findings.sort(Comparator.comparing(Finding::subject));
        return findings;
    }

    private static Finding starved(Job job, Duration late, Run culprit, long now) {
        return new Finding(Finding.Type.STARVED_SCHEDULE, job.name,
                "It is " + late.toMillis() + " ms overdue. " + culprit.job.name + " has had the scheduler's thread for "
                        + TimeUnit.NANOSECONDS.toMillis(now - culprit.since) + " ms.",
                culprit.thread.isVirtual()
                        ? "On virtual threads, all fixedDelay jobs share one thread. Give " + culprit.job.name
                                + " a scheduler of its own, or run it as a supervised loop."
                        : "Raise spring.task.scheduling.pool.size, or give " + culprit.job.name
                                + " a scheduler of its own.");
    }

    /** Something that is scheduled. Only one with a fixed delay has a {@code delay}. */
    static final class Job {

        final String name;
        final @Nullable String qualifier;
        private final @Nullable Duration delay;
        private volatile long due;
        private volatile @Nullable Thread thread;

        Job(String name, @Nullable String qualifier, @Nullable Duration delay) {
            this.name = name;
            this.qualifier = qualifier;
            this.delay = delay;
        }
    }

    private record Run(Job job, Thread thread, long since) {}
}
