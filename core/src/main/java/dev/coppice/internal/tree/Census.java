package dev.coppice.internal.tree;

import dev.coppice.Task;
import dev.coppice.snapshot.TaskCounts;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/**
 * Counts tasks, and bounds the live ones. Spawners and finishers write different counters, so they do not fight over a
 * cache line; the finishers' are added up only when the bound seems near.
 */
public final class Census {

    private static final String PROPERTY = "coppice.tasks.max-live";

    private final int maxLive;
    private final int maxLiveForRoots;
    private final AtomicLong admitted = new AtomicLong();
    private final LongAdder succeeded = new LongAdder();
    private final LongAdder failed = new LongAdder();
    private final LongAdder cancelled = new LongAdder();
    private final LongAdder turnedAway = new LongAdder();
    private final LongAdder unjoinedFailures = new LongAdder();
    private final Refusals refusals = new Refusals();
    private final List<Listener> listeners = new CopyOnWriteArrayList<>();
    /** Never more than the tasks that have ended. */
    private volatile long endedAtLeast;

    Census(int maxLive) {
        this.maxLive = maxLive;
        this.maxLiveForRoots = Math.max(1, maxLive - Math.ceilDiv(maxLive, 10));
    }

    void admit(TaskNode<?> task) {
        int bound = task.parent == null ? maxLiveForRoots : maxLive;
        while (true) {
            long seen = admitted.get();
            long ended = endedAtLeast;
            if (seen - ended >= bound) {
                ended = ended();
                endedAtLeast = ended;
            }
            if (seen - ended >= bound) {
                String situation = "Too many tasks are live (" + (seen - ended) + " of " + maxLive
                        + (task.parent == null ? ", and new roots stop at " + bound : "") + ")";
                throw refusals.refuse("tasks", situation, task.path(), PROPERTY, "Raise " + PROPERTY + ".");
            }
            if (admitted.compareAndSet(seen, seen + 1)) {
                return;
            }
        }
    }

    /** An admitted task was turned away by its pool or its scope. */
    void countRefused() {
        turnedAway.increment();
    }

    void countEnded(TaskNode<?> task, Task.State outcome) {
        (outcome == Task.State.SUCCEEDED ? succeeded : outcome == Task.State.FAILED ? failed : cancelled).increment();
        if (!listeners.isEmpty()) {
            long nanos = task.age();
            for (Listener listener : listeners) {
                try {
                    listener.ended(task.name(), outcome, nanos);
                } catch (RuntimeException failure) {
                    task.forest.background.warn("Could not record the end of " + task.path() + ".", failure);
                }
            }
        }
    }

    void countUnjoinedFailure() {
        unjoinedFailures.increment();
    }

    public void addListener(Listener listener) {
        listeners.add(listener);
    }

    private long ended() {
        return succeeded.sum() + failed.sum() + cancelled.sum() + turnedAway.sum();
    }

    public long live() {
        long ended = ended();
        return admitted.get() - ended;
    }

    public long admitted() {
        return admitted.get();
    }

    public int maxLive() {
        return maxLive;
    }

    public Refusals refusals() {
        return refusals;
    }

    TaskCounts counts(int abandoned) {
        return new TaskCounts(
                live(), maxLive, abandoned, succeeded.sum(), failed.sum(), cancelled.sum(), refusals.count(),
                unjoinedFailures.sum());
    }

    /** Hears of each task's end, before its joiners do. */
    @FunctionalInterface
    public interface Listener {
        void ended(String name, Task.State outcome, long nanos);
    }
}
