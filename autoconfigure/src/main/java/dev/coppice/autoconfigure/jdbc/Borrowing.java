package dev.coppice.autoconfigure.jdbc;

import dev.coppice.internal.tree.Activity;
import dev.coppice.internal.tree.Hook;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.Strand;
import dev.coppice.internal.watchdog.ConnectionWait;
import java.sql.Connection;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** Intercepts {@code getConnection}: makes the wait for the pool cancellable, and guards what it hands out. */
record Borrowing(Patience patience) implements MethodInterceptor {

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        if (call.getMethod().getReturnType() != Connection.class) {
            Guarded.unwrapAll(call.getArguments()); // A pool knows only its own connections, as in evictConnection.
            return call.proceed();
        }
        Node node = Strand.currentNode();
        Object borrowed = node == null ? call.proceed() : borrow(call, node);
        if (borrowed instanceof Connection connection && !Guarded.isGuarded(connection)) {
            return new GuardedConnection(connection, patience).proxy();
        }
        return borrowed;
    }

    private @Nullable Object borrow(MethodInvocation call, Node node) throws Throwable {
        PoolWait wait = new PoolWait(patience.admit(node));
        Strand strand = Strand.current();
        strand.holdInterrupts();
        Activity outer = strand.announce(new ConnectionWait(System.nanoTime()));
        try {
            return Hook.<@Nullable Object, Throwable>around(wait::cutShort, () -> {
                try {
                    return call.proceed();
                } finally {
                    wait.end();
                }
            });
        } finally {
            strand.announce(outer);
            strand.allowInterrupts();
        }
    }

    /**
     * Only an interrupt ends the wait for a pool. But one that arrives while the pool tests or opens a connection
     * destroys that connection, so it is sent only while the thread is parked on a lock or queue, not on a socket.
     */
    private static final class PoolWait {
        private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

        private final Thread borrower = Thread.currentThread();
        private final CountDownLatch ended = new CountDownLatch(1);
        private final long graceLeft;
        private boolean interrupted;

        PoolWait(long graceLeft) {
            this.graceLeft = graceLeft;
        }

        void cutShort() throws InterruptedException {
            for (long pause = graceLeft; !ended.await(pause, TimeUnit.NANOSECONDS); pause = LOOK_NANOS) {
                interruptIfParked();
            }
        }

        private synchronized void interruptIfParked() {
            if (ended.getCount() > 0 && LockSupport.getBlocker(borrower) != null) {
                interrupted = true;
                borrower.interrupt();
            }
        }

        synchronized void end() {
            ended.countDown();
            if (interrupted) {
                Thread.interrupted();
            }
        }
    }
}
