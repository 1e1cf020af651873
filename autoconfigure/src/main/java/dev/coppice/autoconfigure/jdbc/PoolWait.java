package dev.coppice.autoconfigure.jdbc;

import dev.coppice.Body;
import dev.coppice.internal.thread.Activity;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.tree.Hook;
import dev.coppice.internal.watchdog.ConnectionWait;
import java.sql.SQLException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The wait for a pooled connection, which only an interrupt ends. But one that arrives while the pool tests or opens a
 * connection destroys that connection. So it is sent only while the thread is parked on a lock or queue, not on a
 * socket, until the server has been silent for the whole timeout.
 */
final class PoolWait {

    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private final Thread borrower = Thread.currentThread();
    private final CountDownLatch ended = new CountDownLatch(1);
    private boolean interrupted;

    private PoolWait() {}

    /** Makes the call, on a thread that is in a tree and holds interrupts back. */
    static @Nullable Object around(JdbcTimeouts timeouts, long grace, Body<@Nullable Object, Throwable> call)
            throws Throwable {
        PoolWait wait = new PoolWait();
        ThreadState thread = ThreadState.current();
        Activity outer = thread.announce(new ConnectionWait(System.nanoTime()));
        try {
            return Hook.<@Nullable Object, Throwable>around(() -> wait.cutShort(grace, timeouts), () -> {
                try {
                    return call.call();
                } finally {
                    wait.end();
                }
            });
        } catch (SQLException failure) {
            thread.notice();
            throw failure;
        } finally {
            thread.announce(outer);
        }
    }

    private void cutShort(long grace, JdbcTimeouts timeouts) throws InterruptedException {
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
