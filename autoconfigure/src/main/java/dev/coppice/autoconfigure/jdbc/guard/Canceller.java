package dev.coppice.autoconfigure.jdbc.guard;

import dev.coppice.Action;
import dev.coppice.autoconfigure.jdbc.call.CallKind;
import dev.coppice.autoconfigure.jdbc.dialect.Dialect;
import dev.coppice.internal.util.ThrottledLog;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Stops one call: by cancels on the server, then by aborting its connection, and at last by closing the socket. */
record Canceller(JdbcCall call, GuardedConnection guard, Dialect dialect) {

    private static final Duration TO_ABORT = Duration.ofMillis(250);

    // A cancel that overtakes its statement, or falls between two of a batch, does nothing. So it is repeated, but
    // ever more slowly, because each one costs the server a connection.
    private static final int CANCELS = 10;
    private static final long FIRST_PAUSE = TimeUnit.MILLISECONDS.toNanos(10);
    private static final double BACK_OFF = 1.6;

    private static final ThrottledLog ABORTS = new ThrottledLog(LogFactory.getLog("dev.coppice")::warn);
    private static final ThrottledLog FAILURES = new ThrottledLog(LogFactory.getLog("dev.coppice")::warn);

    /** Returns once the call has ended and no cancel is on its way, or the connection has been aborted. */
    void cancel(@Nullable Statement statement, CallKind kind, long timeout) throws InterruptedException {
        long patience = Math.min(timeout, dialect.worthWaitingFor(kind));
        if (!finishes(() -> keepCancelling(statement, kind), Duration.ofNanos(patience))) {
            abort(patience);
        }
    }

    void abort(long waited) throws InterruptedException {
        warn(ABORTS, "A cancelled JDBC call did not end within " + TimeUnit.NANOSECONDS.toMillis(waited)
                + " ms, so its connection is aborted. See coppice.jdbc.cancel-timeout.", null);
        guard.noteAborted();
        if (!finishes(() -> guard.delegate().abort(Runnable::run), TO_ABORT)) {
            finishes(() -> dialect.disconnect(guard.delegate()), TO_ABORT);
        }
    }

    private void keepCancelling(@Nullable Statement statement, CallKind kind) throws InterruptedException {
        double pause = FIRST_PAUSE;
        try {
            for (int sent = 0; sent < CANCELS && !call.awaitEnd(0); call.awaitEnd((long) pause)) {
                if (dialect.mayCancel(guard.delegate(), kind)) {
                    dialect.cancel(guard.delegate(), statement, kind);
                    pause *= sent++ == 0 ? 1 : BACK_OFF;
                }
            }
        } catch (SQLException | RuntimeException _) {
            // It is not supported, or it is too late. If the call goes on, the abort ends it.
        }
        call.awaitEnd(Long.MAX_VALUE);
    }

    /** A driver may open a connection to cancel or to abort. If the server is silent, only an interrupt ends that. */
    private static boolean finishes(Action<Exception> step, Duration time) throws InterruptedException {
        Thread thread = Thread.ofVirtual().name("coppice-jdbc-cancel").start(() -> {
            try {
                step.run();
            } catch (InterruptedException _) {
                // Its time is up, and the next step follows.
            } catch (Exception failure) {
                warn(FAILURES, "Could not stop a cancelled JDBC call.", failure);
            }
        });
        boolean finished = thread.join(time);
        thread.interrupt();
        return finished;
    }

    /** On another thread, because the caller waits for this one, and a logger may block. */
    private static void warn(ThrottledLog log, String message, @Nullable Throwable cause) {
        Thread.startVirtualThread(() -> log.warn(() -> message, cause));
    }
}
