package dev.coppice.autoconfigure.jdbc;

import dev.coppice.Body;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.tree.Mark;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.util.Nanos;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionProxy;
import org.springframework.util.ClassUtils;

/**
 * Keeps a cancelled transaction from committing. It rolls back itself before it throws, because after a failed commit
 * Spring may skip the rollback, and then commit by restoring auto-commit. A commit is the one call that is not watched.
 */
final class GuardedConnection extends Guarded<Connection> {

    private static final boolean SPRING_JDBC = ClassUtils.isPresent(
            "org.springframework.jdbc.datasource.ConnectionProxy", GuardedConnection.class.getClassLoader());

    final JdbcTimeouts timeouts;
    private final ThreadState borrower = ThreadState.current();
    private final AtomicBoolean returned = new AtomicBoolean();
    private @Nullable Driver driver;
    /** Whether this may be a handle that has yet to get a connection from its pool, as it will in any call. */
    private boolean lazy;

    /** Whether a transaction may be open. With auto-commit on, it means nothing. */
    private boolean begun;
    /** The cancellation that had already happened when it began. */
    private @Nullable Mark begunUnder;
    /** Whether one of its statements was cancelled. PostgreSQL would answer a commit with a silent rollback. */
    private boolean broken;
    /** Whether the application has the driver's connection, on which it may have begun a transaction unseen. */
    private boolean exposed;

    GuardedConnection(Connection target, JdbcTimeouts timeouts) {
        super(target);
        this.timeouts = timeouts;
        this.lazy = SPRING_JDBC && target instanceof ConnectionProxy;
        if (!lazy) {
            borrower.countConnections(1);
        }
    }

    Driver driver() {
        if (driver == null) {
            driver = Driver.of(target);
        }
        return driver;
    }

    /** Makes a call that may wait for the server, so that a cancellation of {@code node} can end it. */
    @Nullable Object watch(
            @Nullable Node node, CallKind kind, @Nullable Statement statement, @Nullable Mark madeUnder,
            Body<@Nullable Object, Throwable> call) throws Throwable {
        if (kind.executes()) {
            noteWork(node);
        }
        // A value can outlive its connection's loan, and a cancel would then hit the next borrower's statement.
        if (node == null || (returned.get() && kind != CallKind.HOUSEKEEPING)) {
            return call.call();
        }
        return new CancellableCall(this, node, kind, statement).run(madeUnder, call);
    }

    private @Nullable Object housekeep(@Nullable Node node, Body<@Nullable Object, Throwable> call) throws Throwable {
        return lazy && node != null
                ? PoolWait.around(timeouts, timeouts.graceLeft(node, Nanos.FOREVER), call)
                : watch(node, CallKind.HOUSEKEEPING, null, null, call);
    }

    @Override
    @Nullable Object handle(DriverCall call, @Nullable Node node) throws Throwable {
        return switch (call.name()) {
            case "getAutoCommit", "isClosed", "getWarnings", "clearWarnings" -> call.proceed();
            case "commit" -> commit(call, node);
            case "setAutoCommit" -> setAutoCommit(call, node);
            case "rollback" -> rollback(call, node);
            case "close", "abort" -> giveBack(call, node);
            case "unwrap" -> unwrap(call, node);
            default -> handOut(call, node);
        };
    }

    private @Nullable Object handOut(DriverCall call, @Nullable Node node) throws Throwable {
        Mark mark = markOf(node);
        Object result = housekeep(node, call::proceed);
        if (result instanceof Statement || result instanceof DatabaseMetaData || result instanceof Savepoint) {
            noteFetched();
        }
        return GuardedChild.guard(result, call, this, null, mark);
    }

    private @Nullable Object unwrap(DriverCall call, @Nullable Node node) throws Throwable {
        Object raw = lazy ? housekeep(node, call::proceed) : call.proceed();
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
            borrower.countConnections(1);
        }
    }

    private @Nullable Object commit(DriverCall call, @Nullable Node node) throws Throwable {
        if (mustNotCommit(node) && !target.getAutoCommit()) {
            throw rollBackInstead(node);
        }
        Object result = call.proceed();
        endTransaction();
        return result;
    }

    private @Nullable Object setAutoCommit(DriverCall call, @Nullable Node node) throws Throwable {
        boolean on = Boolean.TRUE.equals(call.firstArgument());
        if (on == target.getAutoCommit()) {
            return housekeep(node, call::proceed);
        }
        SQLException refusal = on && mustNotCommit(node) ? rollBackInstead(node) : null;
        if (on && (begun || exposed)) {
            call.proceed(); // It commits.
        } else {
            housekeep(node, call::proceed);
        }
        endTransaction();
        if (refusal != null) {
            throw refusal;
        }
        if (!on) {
            noteWork(node);
        }
        return null;
    }

    private @Nullable Object rollback(DriverCall call, @Nullable Node node) throws Throwable {
        Object result = housekeep(node, call::proceed);
        broken = false;
        if (call.firstArgument() == null) {
            endTransaction();
        }
        return result;
    }

    private @Nullable Object giveBack(DriverCall call, @Nullable Node node) throws Throwable {
        if (!returned.compareAndSet(false, true)) {
            return call.proceed();
        }
        if (!lazy) {
            borrower.countConnections(-1);
        }
        return call.name().equals("abort") ? call.proceed() : housekeep(node, call::proceed);
    }

    private boolean mustNotCommit(@Nullable Node node) {
        return begun && (broken || timeouts.forbidsCommit(node, begunUnder));
    }

    private SQLException rollBackInstead(@Nullable Node node) throws Throwable {
        housekeep(node, () -> {
            target.rollback();
            return null;
        });
        endTransaction();
        return JdbcTimeouts.refusal(
                "The transaction was rolled back, because it was cancelled before its commit.", node);
    }

    private void endTransaction() {
        begun = false;
        begunUnder = null;
        broken = false;
    }

    private void noteWork(@Nullable Node node) {
        if (!begun) {
            begun = true;
            begunUnder = markOf(node);
        }
    }

    void noteCancelledStatement() {
        broken = true;
    }
}
