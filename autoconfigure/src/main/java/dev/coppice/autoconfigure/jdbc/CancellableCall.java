package dev.coppice.autoconfigure.jdbc;

import dev.coppice.Action;
import dev.coppice.Body;
import dev.coppice.autoconfigure.QuietLog;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import dev.coppice.spi.Leaf;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One call that may wait for the server, and the hook that stops it. The caller waits for the hook, and the hook for
 * its last cancel or the abort; so a late cancel never hits the connection's next statement.
 */
final class CancellableCall implements Leaf {

    /** The grace of a result from before the cancellation: enough for the keys of an insert that has just ended. */
    private static final long TO_READ_ON = TimeUnit.MILLISECONDS.toNanos(200);
    /** Most results are closed at once, and are worth no cancel. */
    private static final long TO_DISCARD = TimeUnit.MILLISECONDS.toNanos(20);
    private static final Duration TO_ABORT = Duration.ofMillis(250);

    // A cancel that overtakes its statement, or falls between two of a batch, does nothing. So it is repeated, but
    // ever more slowly, because each one costs the server a connection.
    private static final int CANCELS = 10;
    private static final long FIRST_PAUSE = TimeUnit.MILLISECONDS.toNanos(10);
    private static final double BACK_OFF = 1.6;

    private static final QuietLog ABORTS = new QuietLog("dev.coppice");
    private static final QuietLog FAILURES = new QuietLog("dev.coppice");

    private final GuardedConnection connection;
    private final Caller caller;
    private final CallKind kind;
    private final @Nullable Statement statement;
    private final boolean timed;
    private final CountDownLatch ended = new CountDownLatch(1);
    /** The guards that the call went on through. The transaction may be committed through any of them. */
    private final List<GuardedConnection> beneath = new ArrayList<>();
    private volatile long grace;
    private volatile boolean stopped;

    CancellableCall(
            GuardedConnection connection, Caller caller, CallKind kind, @Nullable Statement statement, boolean timed) {
        this.timed = timed;
        this.connection = connection;
        this.caller = caller;
        this.kind = kind;
        this.statement = statement;
    }

    @Override
    public String kind() {
        return "sql";
    }

    @Override
    public boolean reportsEffects() {
        return kind.mayBeRefused();
    }

    @Override
    public boolean isTimed() {
        return timed;
    }

    /**
     * Makes the call, on a thread that holds interrupts back.
     *
     * @param madeUnder the cancellation that had already happened when the object that is called was made
     */
    @Nullable Object run(@Nullable Cancellation madeUnder, Body<@Nullable Object, Throwable> call) throws Throwable {
        Cancellation before = caller.cancellation();
        if (caller.leaf() instanceof CancellableCall outer) { // A DataSource that wraps this one is watching already.
            outer.beneath.add(connection);
            return call.call();
        }
        boolean isCleanup = before != null && before.equals(madeUnder);
        grace = grace(isCleanup);
        Driver driver = connection.driver();
        try {
            return caller.<@Nullable Object, Throwable>call(this, () -> {
                try {
                    if (kind.executes()) {
                        driver.beforeExecuting(before == null ? this::nanosLeft : () -> grace);
                    }
                    return call.call();
                } finally {
                    ended.countDown();
                }
            });
        } catch (SQLException | IOException failure) {
            // The server may report the cancel of one call to the next that reads its result.
            if (stopped || (kind == CallKind.READ && before != null && !isCleanup)) {
                connection.noteCancelledStatement();
                beneath.forEach(GuardedConnection::noteCancelledStatement);
            }
            if (stopped || !isCleanup) {
                Guarded.notice(caller);
            }
            throw failure;
        } finally {
            driver.afterCall(statement, kind, stopped);
        }
    }

    private long grace(boolean isCleanup) throws SQLException {
        JdbcTimeouts timeouts = connection.timeouts;
        return switch (kind) {
            case QUERY, BATCH -> timeouts.admit(caller, Long.MAX_VALUE);
            case READ -> timeouts.admit(caller, isCleanup ? Long.MAX_VALUE : TO_READ_ON);
            case DISCARD -> isCleanup ? Math.max(TO_DISCARD, timeouts.graceLeft(caller, Long.MAX_VALUE)) : TO_DISCARD;
            case HOUSEKEEPING -> timeouts.cancelTimeout();
        };
    }

    private long nanosLeft() {
        return caller.timeForCall(false).map(Duration::toNanos).orElse(Long.MAX_VALUE);
    }

    @Override
    public void cancel() throws InterruptedException {
        if (ended.await(grace, TimeUnit.NANOSECONDS)) {
            return;
        }
        stopped = true;
        Driver driver = connection.driver();
        long waited = grace;
        if (kind != CallKind.HOUSEKEEPING) {
            waited = Math.min(connection.timeouts.cancelTimeout(), driver.worthWaitingFor(kind));
            if (finishes(() -> keepCancelling(driver), Duration.ofNanos(waited))) {
                return;
            }
        }
        warn(ABORTS, "A cancelled JDBC call did not end within " + TimeUnit.NANOSECONDS.toMillis(waited)
                + " ms, so its connection is aborted. See coppice.jdbc.cancel-timeout.", null);
        if (!finishes(driver::abort, TO_ABORT)) {
            finishes(driver::disconnect, TO_ABORT);
        }
    }

    /** On another thread, because the caller waits for this one, and a logger may block. */
    private static void warn(QuietLog log, String message, @Nullable Throwable cause) {
        Thread.startVirtualThread(() -> log.warn(() -> message, cause));
    }

    /** A driver may open a connection to cancel or to abort. If the server is silent, only an interrupt ends that. */
    private boolean finishes(Action<Exception> step, Duration time) throws InterruptedException {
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

    private void keepCancelling(Driver driver) throws InterruptedException {
        double pause = FIRST_PAUSE;
        for (int sent = 0; sent < CANCELS && ended.getCount() > 0; sent++, pause *= BACK_OFF) {
            try {
                driver.cancel(statement, kind);
            } catch (SQLException | RuntimeException unsupportedOrTooLate) {
                break; // If the call goes on, the abort ends it.
            }
            ended.await((long) pause, TimeUnit.NANOSECONDS);
        }
        ended.await();
    }
}
