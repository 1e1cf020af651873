package dev.coppice.internal.scheduler;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The lock-free queue that all workers share: work from outside, and the overflow of their rings. */
final class InjectQueue {

    private final Queue<Runnable> queue = new ConcurrentLinkedQueue<>();
    private final LongAdder depth = new LongAdder();

    /** With a full heap it keeps trying, as the JDK's scheduler does: a run that is dropped is a thread lost. */
    void add(Runnable run) {
        while (!tryAdd(run)) {
            Thread.onSpinWait();
        }
        count(1);
    }

    private boolean tryAdd(Runnable run) {
        try {
            return queue.add(run);
        } catch (OutOfMemoryError _) {
            return false;
        }
    }

    private void count(int change) {
        while (true) {
            try {
                depth.add(change);
                return;
            } catch (OutOfMemoryError _) {
                Thread.onSpinWait(); // It wanted another cell. Without contention it needs none.
            }
        }
    }

    @Nullable Runnable poll() {
        Runnable run = queue.poll();
        if (run != null) {
            count(-1);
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
