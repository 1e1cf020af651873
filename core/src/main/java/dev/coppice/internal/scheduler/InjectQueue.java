package dev.coppice.internal.scheduler;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * The lock-free queue that all workers share: work from outside, and the overflow of their rings. The socket pollers
 * have a lane of their own, since every socket in the JVM waits while they do.
 */
final class InjectQueue {

    private final Queue<Runnable> queue = new ConcurrentLinkedQueue<>();
    private final Queue<Runnable> pollers = new ConcurrentLinkedQueue<>();
    private final LongAdder depth = new LongAdder();

    void add(Runnable run) {
        add(queue, run);
    }

    void addPoller(Runnable run) {
        add(pollers, run);
    }

    /** With a full heap it keeps trying, as the JDK's scheduler does: a run that is dropped is a thread lost. */
    private void add(Queue<Runnable> lane, Runnable run) {
        while (!tryAdd(lane, run)) {
            Thread.onSpinWait();
        }
        count(1);
    }

    private static boolean tryAdd(Queue<Runnable> lane, Runnable run) {
        try {
            return lane.add(run);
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
        return take(queue);
    }

    @Nullable Runnable pollPoller() {
        return take(pollers);
    }

    private @Nullable Runnable take(Queue<Runnable> lane) {
        Runnable run = lane.poll();
        if (run != null) {
            count(-1);
        }
        return run;
    }

    boolean isEmpty() {
        return queue.isEmpty() && pollers.isEmpty();
    }

    boolean hasPollers() {
        return !pollers.isEmpty();
    }

    /** An estimate, while others add and poll. */
    long depth() {
        return Math.max(0, depth.sum());
    }
}
