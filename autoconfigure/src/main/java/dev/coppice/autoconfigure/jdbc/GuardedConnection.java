package dev.coppice.autoconfigure.jdbc;

import dev.coppice.Body;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionProxy;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Keeps a cancelled transaction from committing. It rolls back itself before it throws, because after a failed commit
 * Spring may skip the rollback, and then commit by restoring auto-commit. A commit is the one call that is not watched.
 */
final class GuardedConnection extends Guarded<Connection> {

    final JdbcTimeouts timeouts;
    final Writes writes = new Writes();
    private final @Nullable GatedPool pool;
    private final Thread borrower = Thread.currentThread();
    private final AtomicBoolean returned = new AtomicBoolean();
    private @Nullable Driver driver;
    /** Whether this may be a handle that has yet to get a connection from its pool, as it will in any call. */
    private boolean lazy;

    /** Whether a transaction may be open. With auto-commit on, it means nothing. */
    private boolean begun;
    /** The cancellation that had already happened when it began. */
    private @Nullable Cancellation begunUnder;
    /** Whether one of its statements was cancelled. PostgreSQL would answer a commit with a silent rollback. */
    private boolean broken;
    /** Whether it has committed, and nothing has begun another transaction by name. */
    private boolean committed;
    /** Whether it began in the callbacks of Spring's commit, and so is committed when Spring restores auto-commit. */
    private boolean inCallbacks;
    /** Whether the application has the driver's connection, on which it may have begun a transaction unseen. */
    private boolean exposed;

    GuardedConnection(Connection target, JdbcTimeouts timeouts, @Nullable GatedPool pool) {
        super(target);
        this.pool = pool;
        this.timeouts = timeouts;
        this.lazy = SPRING_JDBC && target instanceof ConnectionProxy;
        if (!lazy) {
            NestedWaits.countBorrowed(borrower);
        }
    }

    Driver driver() {
        if (driver == null) {
            driver = Driver.of(target);
        }
        return driver;
    }

    /** Makes a call that may wait for the server, so that a cancellation of {@code caller} can end it. */
    @Nullable Object watch(
            @Nullable Caller caller, CallKind kind, @Nullable Statement statement, @Nullable Cancellation madeUnder,
            Body<@Nullable Object, Throwable> call) throws Throwable {
        return watch(caller, kind, statement, madeUnder, true, call);
    }

    @Nullable Object watch(
            @Nullable Caller caller, CallKind kind, @Nullable Statement statement, @Nullable Cancellation madeUnder,
            boolean timed, Body<@Nullable Object, Throwable> call) throws Throwable {
        if (kind.executes()) {
            noteWork(caller);
        }
        // A value can outlive its connection's loan, and a cancel would then hit the next borrower's statement.
        if (caller == null || (returned.get() && kind != CallKind.HOUSEKEEPING)) {
            return call.call();
        }
        CancellableCall watched = new CancellableCall(this, caller, kind, statement, timed);
        if (!kind.mayBeRefused()) {
            return watched.run(madeUnder, call);
        }
        JdbcTimeouts.refuseIfJustCut(caller);
        Object result = watched.run(madeUnder, call);
        try {
            JdbcTimeouts.refuseIfJustCut(caller);
        } catch (SQLException cut) {
            broken |= kind.executes(); // It has been reported as failed, so it must not commit.
            throw cut;
        }
        return result;
    }

    private @Nullable Object housekeep(@Nullable Caller caller, Body<@Nullable Object, Throwable> call)
            throws Throwable {
        return lazy && caller != null
                ? PoolWait.around(caller, timeouts, timeouts.graceLeft(caller, Long.MAX_VALUE), null, call)
                : watch(caller, CallKind.HOUSEKEEPING, null, null, call);
    }

    @Override
    @Nullable Object handle(DriverCall call, @Nullable Caller caller) throws Throwable {
        return switch (call.name()) {
            case "getAutoCommit", "isClosed", "getWarnings", "clearWarnings" -> call.proceed();
            case "commit" -> commit(call, caller);
            case "setAutoCommit" -> setAutoCommit(call, caller);
            case "rollback" -> rollback(call, caller);
            case "close", "abort" -> giveBack(call, caller);
            case "unwrap" -> unwrap(call, caller);
            default -> handOut(call, caller);
        };
    }

    private @Nullable Object handOut(DriverCall call, @Nullable Caller caller) throws Throwable {
        Cancellation cancellation = cancellationOf(caller);
        Object result = housekeep(caller, call::proceed);
        if (result instanceof Statement || result instanceof DatabaseMetaData || result instanceof Savepoint) {
            noteFetched();
        }
        return GuardedChild.guard(result, call, this, null, cancellation);
    }

    private @Nullable Object unwrap(DriverCall call, @Nullable Caller caller) throws Throwable {
        Object raw = lazy ? housekeep(caller, call::proceed) : call.proceed();
        if (raw == null || raw == target) {
            return raw;
        }
        noteFetched();
        exposed = true;
        return driver().expose(raw, call.resultType(), this);
    }

    private void noteFetched() {
        if (lazy) {
            lazy = false;
            NestedWaits.countBorrowed(borrower);
        }
    }

    private @Nullable Object commit(DriverCall call, @Nullable Caller caller) throws Throwable {
        writes.noteEnd(caller);
        if (mustNotCommit(caller, false) && !target.getAutoCommit()) {
            throw rollBackInstead(caller);
        }
        Object result = call.proceed();
        endTransaction();
        committed = true;
        return result;
    }

    private @Nullable Object setAutoCommit(DriverCall call, @Nullable Caller caller) throws Throwable {
        boolean on = Boolean.TRUE.equals(call.firstArgument());
        if (on == target.getAutoCommit()) {
            return housekeep(caller, call::proceed);
        }
        SQLException refusal = on && mustNotCommit(caller, inCallbacks) ? rollBackInstead(caller) : null;
        if (on && (begun || exposed)) {
            call.proceed(); // It commits.
        } else {
            housekeep(caller, call::proceed);
        }
        endTransaction();
        if (refusal != null) {
            throw refusal;
        }
        if (!on) {
            noteWork(caller);
        }
        return null;
    }

    private @Nullable Object rollback(DriverCall call, @Nullable Caller caller) throws Throwable {
        Object result = housekeep(caller, call::proceed);
        broken = false;
        if (call.firstArgument() == null) {
            writes.noteEnd(caller);
            endTransaction();
        }
        return result;
    }

    private @Nullable Object giveBack(DriverCall call, @Nullable Caller caller) throws Throwable {
        if (!returned.compareAndSet(false, true)) {
            return call.proceed();
        }
        if (!lazy) {
            NestedWaits.countReturned(borrower);
        }
        try {
            return call.name().equals("abort") ? call.proceed() : housekeep(caller, call::proceed);
        } finally {
            if (pool != null) {
                pool.takeBack(target);
            }
        }
    }

    /** If it may commit, that counts as an effect from now on. */
    private boolean mustNotCommit(@Nullable Caller caller, boolean evenIfCancelled) {
        if (begun && (broken || (!evenIfCancelled && timeouts.forbidsCommit(caller, begunUnder)))) {
            return true;
        }
        try {
            writes.beforeCommit(caller);
            return false;
        } catch (SQLException justCancelled) {
            return true;
        }
    }

    private SQLException rollBackInstead(@Nullable Caller caller) throws Throwable {
        housekeep(caller, () -> {
            target.rollback();
            return null;
        });
        endTransaction();
        return JdbcTimeouts.refusal(
                "The transaction was rolled back, because it was cancelled before its commit.", caller);
    }

    private void endTransaction() {
        writes.forget();
        committed = false;
        begun = false;
        begunUnder = null;
        broken = false;
    }

    private void noteWork(@Nullable Caller caller) {
        if (!begun) {
            inCallbacks = committed && SPRING_JDBC && TransactionSynchronizationManager.isActualTransactionActive();
            begun = true;
            begunUnder = cancellationOf(caller);
        }
    }

    void noteCancelledStatement() {
        broken = true;
    }
}
