package dev.coppice.autoconfigure.jdbc;

import dev.coppice.internal.timer.Nanos;
import dev.coppice.internal.tree.Log;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * One call that makes the server work, and the hook that stops it. The caller waits for the hook, and the hook for its
 * last {@code cancel()} or the abort; so a late cancel never hits the connection's next statement.
 */
final class Execution {

    /** A cancel that overtakes the statement does nothing, so it is repeated. */
    private static final long REPEAT_MILLIS = 10;

    private final Statement statement;
    private final Connection connection;
    private final Patience patience;
    private final long graceLeft;
    private final CountDownLatch ended = new CountDownLatch(1);
    private volatile boolean cancelled;

    Execution(Statement statement, Connection connection, Patience patience, long graceLeft) {
        this.statement = statement;
        this.connection = connection;
        this.patience = patience;
        this.graceLeft = graceLeft;
    }

    void stop() throws InterruptedException, SQLException {
        if (ended.await(graceLeft, TimeUnit.NANOSECONDS)) {
            return;
        }
        cancelled = true;
        Thread canceller = Thread.ofVirtual().name("coppice-jdbc-cancel").start(this::keepCancelling);
        if (!canceller.join(Duration.ofNanos(patience.cancelTimeout()))) {
            Log.warn("The driver did not stop a cancelled statement within coppice.jdbc.cancel-timeout ("
                    + Nanos.format(patience.cancelTimeout()) + "), so its connection is aborted.", null);
            canceller.interrupt();
            connection.abort(Runnable::run);
        }
    }

    private void keepCancelling() {
        try {
            do {
                try {
                    statement.cancel();
                } catch (SQLException unsupportedOrTooLate) {
                    ended.await(); // If it goes on, the abort ends it.
                }
            } while (!ended.await(REPEAT_MILLIS, TimeUnit.MILLISECONDS));
        } catch (InterruptedException aborted) {
            Thread.currentThread().interrupt();
        }
    }

    void end() {
        ended.countDown();
    }

    boolean wasCancelled() {
        return cancelled;
    }
}
