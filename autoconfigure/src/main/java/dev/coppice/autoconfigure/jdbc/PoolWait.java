package dev.coppice.autoconfigure.jdbc;

import dev.coppice.Body;
import dev.coppice.CancelCause;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import dev.coppice.spi.Leaf;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The wait for a pooled connection, which only an interrupt ends. But one that arrives while the pool tests or opens a
 * connection destroys that connection. So it is sent only while the thread is parked on a lock or queue, not on a
 * socket, until the server has been silent for the whole timeout.
 */
final class PoolWait implements Leaf {

    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private final Thread borrower = Thread.currentThread();
    private final CountDownLatch ended = new CountDownLatch(1);
    private final long began = System.nanoTime();
    private final JdbcTimeouts timeouts;
    private final long grace;
    private final @Nullable String pool;
    private boolean interrupted;

    private PoolWait(JdbcTimeouts timeouts, long grace, @Nullable String pool) {
        this.pool = pool;
        this.timeouts = timeouts;
        this.grace = grace;
    }

    /** Makes the call, on a thread that holds interrupts back. */
    static @Nullable Object around(
            Caller caller, JdbcTimeouts timeouts, long grace, @Nullable String pool,
            Body<@Nullable Object, Throwable> call) throws Throwable {
        PoolWait wait = new PoolWait(timeouts, grace, pool);
        boolean served = false;
        try {
            Object result = caller.<@Nullable Object, Throwable>call(wait, () -> {
                try {
                    return call.call();
                } finally {
                    wait.end();
                }
            });
            served = true;
            return result;
        } catch (SQLException failure) {
            Guarded.notice(caller);
            throw failure;
        } finally {
            if (served || !(caller.cancellation() instanceof Cancellation cut) || cut.cause() == CancelCause.DEADLINE) {
                NestedWaits.noteEnded(caller, wait.age(), served);
            }
        }
    }

    @Override
    public String kind() {
        return "connection";
    }

    @Override
    public @Nullable String subject() {
        return pool;
    }

    @Override
    public boolean reportsEffects() {
        return true;
    }

    Duration age() {
        return Duration.ofNanos(System.nanoTime() - began);
    }

    @Override
    public void cancel() throws InterruptedException {
        long start = System.nanoTime();
        for (long pause = grace; !ended.await(pause, TimeUnit.NANOSECONDS); pause = LOOK_NANOS) {
            interrupt(System.nanoTime() - start - grace >= timeouts.cancelTimeout());
        }
    }

    private synchronized void interrupt(boolean evenOnASocket) {
        if (ended.getCount() > 0 && (evenOnASocket || LockSupport.getBlocker(borrower) != null)) {
            interrupted = true;
            borrower.interrupt();
        }
    }

    private synchronized void end() {
        ended.countDown();
        if (interrupted) {
            Thread.interrupted();
        }
    }
}
