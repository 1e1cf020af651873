package dev.coppice.internal.tree;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Failed tasks that somebody may yet join. Those that nobody does are reported, so no failure is silent. */
public final class UnjoinedFailures {
    private final int capacity;
    private final Queue<Entry> entries = new ConcurrentLinkedQueue<>();
    private final AtomicInteger size = new AtomicInteger();

    UnjoinedFailures(int capacity) {
        this.capacity = capacity;
    }

    public void add(Failed task) {
        entries.add(new Entry(task, System.nanoTime()));
        if (size.incrementAndGet() > capacity) {
            settle(entries.poll());
        }
    }

    /** Gives up on those that failed at least {@code nanos} ago. */
    public void logOlderThan(long nanos) {
        for (Entry oldest = entries.peek(); oldest != null; oldest = entries.peek()) {
            if (System.nanoTime() - oldest.failedAt < nanos) {
                return;
            }
            settle(entries.poll());
        }
    }

    private void settle(@Nullable Entry entry) {
        if (entry != null) {
            size.decrementAndGet();
            entry.task.reportUnlessJoined();
        }
    }

    /** A task that has failed. */
    public interface Failed {
        void reportUnlessJoined();
    }

    private record Entry(Failed task, long failedAt) {}
}
