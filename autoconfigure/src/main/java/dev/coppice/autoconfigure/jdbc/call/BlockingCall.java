package dev.coppice.autoconfigure.jdbc.call;

import static java.util.Objects.requireNonNull;

import dev.coppice.Body;
import dev.coppice.autoconfigure.jdbc.delegate.SqlFunction;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Leaf;
import java.sql.SQLException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A leaf that is a call of a driver or a pool. Its thread pays only for writing {@link #ended}; whoever cancels it
 * makes the latch to wait at.
 *
 * <ol>
 *   <li>The thread sets {@code ended} and then reads {@link #awaited}; the canceller does the reverse. So the canceller
 *       never waits for a call that has ended.
 *   <li>An interrupt is sent under the monitor, and only before the end. So the thread can clear it.
 *   <li>The thread does not return while {@link #cancel} runs. So a late cancel never hits a later call.
 * </ol>
 */
public abstract class BlockingCall implements Leaf, Body<@Nullable Object, SQLException> {

    /** How often to look at a thread that may be waiting for a pool. */
    protected static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    protected final Thread thread = Thread.currentThread();

    // This thread only.
    private @Nullable Object target;
    private @Nullable SqlFunction<Object, ? extends @Nullable Object> function;

    private volatile boolean ended;
    private volatile @Nullable CountDownLatch awaited;
    /** Guarded by this. */
    private boolean interrupted;

    /** Returns true if the calling thread may run this again: it is not in it, and no canceller has seen it. */
    public final boolean isIdle() {
        return thread == Thread.currentThread() && function == null && awaited == null;
    }

    /** Makes the call, on a thread that holds interrupts back. */
    @SuppressWarnings({"unchecked", "NullAway"}) // The result is the function's.
    protected final <D, T extends @Nullable Object> T run(Caller caller, D delegate, SqlFunction<D, T> call)
            throws SQLException {
        target = delegate;
        function = (SqlFunction<Object, T>) call;
        ended = false;
        try {
            return (T) caller.call(this, this);
        } finally {
            function = null;
        }
    }

    @Override
    public final @Nullable Object call() throws SQLException {
        try {
            return requireNonNull(function).apply(requireNonNull(target));
        } finally {
            ended = true;
            if (awaited instanceof CountDownLatch latch) {
                latch.countDown();
                clearInterrupt();
            }
        }
    }

    /** Waits for the call to end, and returns true if it has. The first to call this is {@link #cancel} itself. */
    public final boolean awaitEnd(long nanos) throws InterruptedException {
        CountDownLatch latch = awaited;
        if (latch == null) {
            latch = new CountDownLatch(1);
            awaited = latch;
        }
        return ended || latch.await(nanos, TimeUnit.NANOSECONDS);
    }

    /**
     * Ends a wait for a pool, which only an interrupt does. One that arrives while the pool tests or opens a connection
     * destroys that connection, so it is sent only to a thread that is parked on a lock or a queue.
     */
    protected final synchronized void interruptIfParked(boolean evenOnASocket) {
        if (!ended && (evenOnASocket || LockSupport.getBlocker(thread) != null)) {
            interrupted = true;
            thread.interrupt();
        }
    }

    private synchronized void clearInterrupt() {
        if (interrupted) {
            Thread.interrupted();
        }
    }
}
