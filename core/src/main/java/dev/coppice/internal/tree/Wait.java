package dev.coppice.internal.tree;

import dev.coppice.internal.timer.Nanos;
import dev.coppice.internal.timer.Timers;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One wait by one thread. Every blocking operation in Coppice is one of these, which is what makes them all cancellable
 * without an interrupt, visible at the endpoint, and subject to the runtime's clock.
 *
 * <p>Whoever makes {@link #isReady} true must call {@link #run} afterwards.
 */
public abstract class Wait implements Activity, Runnable {

    protected final Strand strand;
    private volatile boolean timedOut;

    protected Wait(Strand strand) {
        this.strand = strand;
    }

    /** Whether the awaited thing has happened. Any thread may ask. */
    protected abstract boolean isReady();

    /** Whether the thread is about to go on. */
    public boolean isOver() {
        Node node = strand.node;
        return isReady() || timedOut || (node != null && node.isCancelled() && isCancellable());
    }

    boolean isCancellable() {
        return true;
    }

    /** Wakes the thread, to look again. */
    @Override
    public final void run() {
        LockSupport.unpark(strand.thread);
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
        Node node = strand.node;
        Timers timers = clock == null && node != null ? node.forest.timers : clock;
        Timers.Timer timer = null;
        if (timeout == 0) {
            timedOut = true;
        } else if (timeout != Nanos.FOREVER && timers != null) {
            timer = timers.schedule(Nanos.plus(timers.now(), timeout), this::timeOut);
        }
        Activity outer = strand.announce(this);
        End end = timeout == Nanos.FOREVER || timers != null ? park() : parkAtMost(timeout);
        strand.activity = outer;
        if (timer != null) {
            timer.cancel();
        }
        strand.interruptIfCancelled(); // While we waited, a canceller only unparked us.
        return end;
    }

    private End park() {
        End end;
        while ((end = poll()) == null) {
            LockSupport.park(this);
            strand.endTurn();
        }
        return end;
    }

    private End parkAtMost(long timeout) {
        long start = System.nanoTime();
        End end;
        while ((end = poll()) == null) {
            LockSupport.parkNanos(this, timeout - (System.nanoTime() - start));
            strand.endTurn();
            timedOut = System.nanoTime() - start >= timeout;
        }
        return end;
    }

    private @Nullable End poll() {
        if (isReady()) {
            return End.READY;
        }
        if (strand.isCancelled()) {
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
