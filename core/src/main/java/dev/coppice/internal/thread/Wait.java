package dev.coppice.internal.thread;

import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.util.Nanos;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One wait by one thread. Every blocking operation in Coppice is one of these, which is what makes them all cancellable
 * without an interrupt, visible at the endpoint, and subject to the runtime's clock.
 *
 * <p>Whoever makes {@link #isReady} true must call {@link #run} afterwards.
 */
public abstract class Wait implements Activity, Runnable {

    protected final ThreadState thread;
    private volatile boolean timedOut;

    protected Wait(ThreadState thread) {
        this.thread = thread;
    }

    /** Whether the awaited thing has happened. Any thread may ask. */
    protected abstract boolean isReady();

    /** Whether the thread is about to go on. */
    public boolean isOver() {
        Work work = thread.work;
        return isReady() || timedOut || (work != null && isCancellable() && work.mustStop());
    }

    boolean isCancellable() {
        return true;
    }

    /** Wakes the thread, to look again. */
    @Override
    public final void run() {
        LockSupport.unpark(thread.javaThread());
    }

    public final End await() {
        return await(Nanos.FOREVER, null);
    }

    /**
     * Parks until the wait is ready, cancelled or timed out, and prefers them in that order.
     *
     * @param clock what measures the timeout; if null, the clock of the caller's tree, or else the JDK
     */
    public final End await(long timeout, @Nullable Timers clock) {
        Work work = thread.work;
        Timers timers = clock == null && work != null ? work.clock() : clock;
        Timers.Timer timer = null;
        if (timeout == 0) {
            timedOut = true;
        } else if (timeout != Nanos.FOREVER && timers != null) {
            timer = timers.schedule(Nanos.plus(timers.now(), timeout), this::timeOut);
        }
        Activity outer = thread.announce(this);
        End end = timeout == Nanos.FOREVER || timers != null ? park() : parkAtMost(timeout);
        thread.announce(outer);
        if (timer != null) {
            timer.cancel();
        }
        thread.interruptIfCancelled(); // While we waited, a canceller only unparked us.
        return end;
    }

    private End park() {
        End end;
        while ((end = poll()) == null) {
            LockSupport.park(this);
            thread.endTurn();
        }
        return end;
    }

    private End parkAtMost(long timeout) {
        long start = System.nanoTime();
        End end;
        while ((end = poll()) == null) {
            LockSupport.parkNanos(this, timeout - (System.nanoTime() - start));
            thread.endTurn();
            timedOut = System.nanoTime() - start >= timeout;
        }
        return end;
    }

    private @Nullable End poll() {
        if (isReady()) {
            return End.READY;
        }
        if (thread.isCancelled()) {
            return End.CANCELLED;
        }
        return timedOut ? End.TIMED_OUT : null;
    }

    private void timeOut() {
        timedOut = true;
        run();
    }

    /** How a wait ended. */
    public enum End { READY, CANCELLED, TIMED_OUT }
}
