package dev.coppice.internal.report;

import dev.coppice.OverloadedException;
import dev.coppice.Task;
import dev.coppice.internal.thread.Work;
import dev.coppice.snapshot.TaskCounts;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;

/**
 * Counts tasks, and bounds the live ones. Spawners and finishers write different counters, so they do not fight over a
 * cache line; the finishers' are added up only when the bound seems near.
 */
public final class TaskCounters {

    private static final String PROPERTY = "coppice.tasks.max-live";
    /** The one element of {@link #admitted} that is used. The others keep its cache line to itself. */
    private static final int MIDDLE = 16;

    private volatile int maxLive;
    private final AtomicLongArray admitted = new AtomicLongArray(2 * MIDDLE);
    private final LongAdder succeeded = new LongAdder();
    private final LongAdder failed = new LongAdder();
    private final LongAdder cancelled = new LongAdder();
    private final LongAdder turnedAway = new LongAdder();
    private final LongAdder unjoinedFailures = new LongAdder();
    private final Refusals refusals = new Refusals();
    /** Never more than the tasks that have ended. */
    private volatile long endedAtLeast;

    public TaskCounters(int maxLive) {
        this.maxLive = maxLive;
    }

    public void setMaxLive(int tasks) {
        maxLive = tasks;
    }

    /** Counts a task, or throws. */
    public void admit(Work task, boolean root) {
        int most = maxLive;
        int bound = root ? Math.max(1, most - Math.ceilDiv(most, 10)) : most;
        while (true) {
            long seen = admitted();
            long ended = endedAtLeast;
            if (seen - ended >= bound) {
                ended = ended();
                endedAtLeast = ended;
            }
            if (seen - ended >= bound) {
                String situation = "Too many tasks are live (" + (seen - ended) + " of " + most
                        + (root ? ", and new roots stop at " + bound : "") + ")";
                refusals.record();
                throw Refusals.explain(OverloadedException.Reason.FULL, "tasks", situation, task.path(), PROPERTY,
                        "Raise " + PROPERTY + ".");
            }
            if (admitted.compareAndSet(MIDDLE, seen, seen + 1)) {
                return;
            }
        }
    }

    /** An admitted task was turned away by its pool or its scope. */
    public void countRefused() {
        turnedAway.increment();
    }

    public void countEnded(Task.State outcome) {
        (outcome == Task.State.SUCCEEDED ? succeeded : outcome == Task.State.FAILED ? failed : cancelled).increment();
    }

    public void countUnjoinedFailure() {
        unjoinedFailures.increment();
    }

    private long ended() {
        return succeeded.sum() + failed.sum() + cancelled.sum() + turnedAway.sum();
    }

    public long live() {
        long ended = ended();
        return admitted() - ended;
    }

    public long admitted() {
        return admitted.get(MIDDLE);
    }

    public int maxLive() {
        return maxLive;
    }

    public Refusals refusals() {
        return refusals;
    }

    public TaskCounts counts(int abandoned) {
        return new TaskCounts(
                live(), maxLive, abandoned, succeeded.sum(), failed.sum(), cancelled.sum(), refusals.count(),
                unjoinedFailures.sum());
    }
}
