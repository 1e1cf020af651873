package dev.coppice.internal.scheduler;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The lock-free queue that all workers share: work from outside, and the overflow of their rings. */
final class InjectQueue {

    private final Queue<Runnable> queue = new ConcurrentLinkedQueue<>();
    private final LongAdder depth = new LongAdder();

    void add(Runnable run) {
        queue.add(run);
        depth.increment();
    }

    @Nullable Runnable poll() {
        Runnable run = queue.poll();
        if (run != null) {
            depth.decrement();
        }
        return run;
    }

    boolean isEmpty() {
        return queue.isEmpty();
    }

    /** An estimate, while others add and poll. */
    long depth() {
        return Math.max(0, depth.sum());
    }
}
