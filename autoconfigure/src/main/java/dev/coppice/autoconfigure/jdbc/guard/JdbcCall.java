package dev.coppice.autoconfigure.jdbc.guard;

import dev.coppice.autoconfigure.jdbc.call.BlockingCall;
import dev.coppice.autoconfigure.jdbc.call.CallKind;
import dev.coppice.autoconfigure.jdbc.call.JdbcTimeouts;
import dev.coppice.autoconfigure.jdbc.delegate.SqlFunction;
import dev.coppice.autoconfigure.jdbc.dialect.Dialect;
import dev.coppice.autoconfigure.jdbc.pool.Pool;
import dev.coppice.autoconfigure.jdbc.pool.PoolStatement;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A call that may wait for the server. A connection keeps one, and uses it again until it has been cancelled. */
final class JdbcCall extends BlockingCall implements PoolStatement {

    /** The grace of a result from before the cancellation: enough for the keys of an insert that has just ended. */
    private static final long TO_READ_ON = TimeUnit.MILLISECONDS.toNanos(200);
    /** Most statements are prepared and closed at once, and are worth no cancel. */
    private static final long TO_OPEN_OR_CLOSE = TimeUnit.MILLISECONDS.toNanos(20);

    private final GuardedConnection connection;

    // Published to the canceller by entering the leaf.
    private CallKind kind = CallKind.HOUSEKEEPING;
    private @Nullable Statement statement;
    /** Null while the connection may be a lazy one that has yet to get its target. */
    private @Nullable Dialect dialect;
    private boolean timed;
    private long grace;

    private volatile boolean stopped;
    /** For the cancelling thread alone. */
    private boolean interruptedABorrow;

    JdbcCall(GuardedConnection connection) {
        this.connection = connection;
    }

    @Override
    public Pool pool() {
        return connection.pool();
    }

    /** Says what the next call is, and whether its time counts in the profile. */
    JdbcCall of(CallKind next, @Nullable Statement of, boolean counts) {
        kind = next;
        statement = of;
        dialect = connection.knownDialect();
        timed = counts || dialect == null;
        return this;
    }

    /**
     * Makes the call, on a thread that holds interrupts back.
     *
     * @param madeUnder the cancellation that had already happened when {@code target} was made
     */
    <D, T extends @Nullable Object> T make(
            Caller caller, @Nullable Cancellation madeUnder, D target, SqlFunction<D, T> call) throws SQLException {
        Cancellation before = caller.cancellation();
        boolean isCleanup = before != null && before.equals(madeUnder);
        grace = before == null ? usualGrace() : graceLeft(caller, isCleanup);
        if (dialect != null && kind.executes()) {
            dialect.beforeExecuting(caller, grace);
        }
        try {
            T result = this.<D, T>run(caller, target, call);
            if (stopped && kind.executes() && dialect != null && dialect.mayHideACancel()
                    && connection.transaction.canBeUndone()) {
                throw JdbcTimeouts.refusal("The statement was cancelled.", caller);
            }
            return result;
        } catch (SQLException failure) {
            // The server may report the cancel of one call to the next that reads its result.
            if (stopped || (kind == CallKind.READ && before != null && !isCleanup)) {
                connection.noteCancelledStatement();
            }
            if ((stopped || !isCleanup) && caller.cancellation() instanceof Cancellation cancellation) {
                cancellation.notice();
            }
            throw failure;
        } finally {
            if (dialect != null) {
                dialect.afterCall(connection.delegate(), statement, kind, stopped);
            }
        }
    }

    private long usualGrace() {
        return kind == CallKind.OPEN_OR_CLOSE ? TO_OPEN_OR_CLOSE : 0;
    }

    private long graceLeft(Caller caller, boolean isCleanup) throws SQLException {
        JdbcTimeouts timeouts = connection.timeouts();
        return switch (kind) {
            case QUERY, BATCH, DESCRIBE -> timeouts.admit(caller, Long.MAX_VALUE);
            case READ -> timeouts.admit(caller, isCleanup ? Long.MAX_VALUE : TO_READ_ON);
            case OPEN_OR_CLOSE ->
                    Math.max(TO_OPEN_OR_CLOSE, isCleanup ? timeouts.graceLeft(caller, Long.MAX_VALUE) : 0);
            case HOUSEKEEPING -> dialect == null ? timeouts.graceLeft(caller, Long.MAX_VALUE) : 0;
        };
    }

    @Override
    public String kind() {
        return dialect == null ? "connection" : "sql";
    }

    @Override
    public boolean reportsEffects() {
        return kind.mayBeRefused() || dialect == null;
    }

    @Override
    public boolean wasStopped() {
        return stopped || interruptedABorrow;
    }

    @Override
    public boolean isTimed() {
        return timed;
    }

    @Override
    public void cancel() throws InterruptedException {
        if (awaitEnd(grace)) {
            return;
        }
        long timeout = connection.timeouts().cancelTimeout();
        Canceller canceller = new Canceller(this, connection, dialect == null ? Dialect.GENERIC : dialect);
        if (dialect != null && kind != CallKind.HOUSEKEEPING) {
            stopped = true;
            canceller.cancel(statement, kind, timeout);
        } else if (!(dialect == null ? leavesThePool(timeout) : awaitEnd(timeout))) {
            stopped = true;
            canceller.abort(timeout);
        }
    }

    /** A lazy connection borrows in any call. Returns false if the call outlasts the timeout somewhere else. */
    private boolean leavesThePool(long timeout) throws InterruptedException {
        long start = System.nanoTime();
        do {
            boolean late = System.nanoTime() - start >= timeout;
            if (isBorrowing()) {
                interruptedABorrow = true;
                interruptIfParked(late);
            } else if (late) {
                return awaitEnd(0);
            }
        } while (!awaitEnd(LOOK_NANOS));
        return true;
    }

    private boolean isBorrowing() {
        List<StackTraceElement> stack = List.of(thread.getStackTrace());
        return stack.stream().takeWhile(frame -> !frame.getClassName().equals(JdbcCall.class.getName()))
                .anyMatch(frame -> frame.getMethodName().equals("getConnection"));
    }
}
