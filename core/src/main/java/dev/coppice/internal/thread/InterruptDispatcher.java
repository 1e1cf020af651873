package dev.coppice.internal.thread;

import dev.coppice.internal.util.ErrorSurvival;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Delivers interrupts, on platform threads so that they arrive while every worker is busy. A delivery is nearly always
 * instant, and one thread serves them all. But it can block, so another thread stands by while deliveries are queued,
 * and takes over once the queue has not moved for a millisecond.
 */
public final class InterruptDispatcher implements Executor {

    private static final long STUCK_NANOS = 1_000_000;
    private static final long KEEP_ALIVE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Queue<Runnable> queue = new ConcurrentLinkedQueue<>();
    private final Queue<Thread> standingBy = new ConcurrentLinkedQueue<>();
    private final AtomicInteger undelivered = new AtomicInteger();
    private final AtomicInteger delivering = new AtomicInteger();
    private final Consumer<Thread> starter;
    private volatile long lastProgress;
    private volatile boolean closed;

    public InterruptDispatcher(Consumer<Thread> starter) {
        this.starter = starter;
    }

    @Override
    public void execute(Runnable delivery) {
        undelivered.incrementAndGet();
        queue.add(delivery);
        summon();
    }

    public boolean isIdle() {
        return undelivered.get() == 0;
    }

    /** Lets idle threads go at once. Later deliveries are still made. */
    public void close() {
        closed = true;
        standingBy.forEach(LockSupport::unpark);
    }

    /** Whoever adds to the queue, or stops standing by, calls this afterwards; so queued work always has a stand-by. */
    public void summon() {
        if (queue.isEmpty()) {
            return;
        }
        Thread thread = standingBy.peek();
        if (thread != null) {
            LockSupport.unpark(thread);
            return;
        }
        try {
            thread = Thread.ofPlatform().daemon().name("coppice-interrupts").inheritInheritableThreadLocals(false)
                    .unstarted(this::serve);
            standingBy.add(thread);
            starter.accept(thread);
        } catch (OutOfMemoryError noThread) {
            standingBy.remove(thread); // The delivery stays queued, and the next one or the watchdog tries again.
        }
    }

    private void serve() {
        while (standBy()) {
            delivering.incrementAndGet();
            for (Runnable delivery = next(); delivery != null; delivery = next()) {
                try {
                    delivery.run();
                } catch (Throwable failure) {
                    ErrorSurvival.report(failure);
                }
                undelivered.decrementAndGet();
            }
            delivering.decrementAndGet();
            try {
                standingBy.add(Thread.currentThread());
            } catch (OutOfMemoryError _) {
                return; // It leaves, as an idle thread would. The next delivery or the watchdog summons another.
            }
        }
    }

    private @Nullable Runnable next() {
        lastProgress = System.nanoTime();
        Runnable delivery = queue.poll();
        if (standingBy.isEmpty()) {
            summon();
        }
        return delivery;
    }

    /** Waits until this thread is needed, or has been idle for long enough to leave. */
    private boolean standBy() {
        long idleSince = System.nanoTime();
        boolean needed;
        while (true) {
            long now = System.nanoTime();
            boolean empty = queue.isEmpty();
            needed = !empty && (delivering.get() == 0 || now - lastProgress > STUCK_NANOS);
            if (needed || (empty && (closed || now - idleSince >= KEEP_ALIVE_NANOS))) {
                break;
            }
            LockSupport.parkNanos(this, empty ? KEEP_ALIVE_NANOS : STUCK_NANOS);
        }
        standingBy.remove(Thread.currentThread());
        if (!needed || !standingBy.isEmpty()) {
            summon();
        }
        return needed;
    }
}
