package dev.coppice.autoconfigure.jdbc.guard;

import dev.coppice.autoconfigure.jdbc.call.CallKind;
import dev.coppice.autoconfigure.jdbc.call.DriverCalls;
import dev.coppice.autoconfigure.jdbc.call.JdbcTimeouts;
import dev.coppice.autoconfigure.jdbc.delegate.DelegatingConnection;
import dev.coppice.autoconfigure.jdbc.delegate.SqlConsumer;
import dev.coppice.autoconfigure.jdbc.delegate.SqlFunction;
import dev.coppice.autoconfigure.jdbc.dialect.Dialect;
import dev.coppice.autoconfigure.jdbc.pool.Loan;
import dev.coppice.autoconfigure.jdbc.pool.Pool;
import dev.coppice.internal.util.CancelPoint;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Wrapper;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A borrowed connection. In a tree, no interrupt reaches a call through it that may block: one would close the socket
 * or the database file, and leave the query running on the server. Like a pool's own connection, it is for one thread
 * at a time.
 *
 * <ol>
 *   <li>A cancelled transaction does not commit. The guard rolls back before it throws, because after a failed commit
 *       Spring may skip the rollback, and then commit by restoring auto-commit. A commit itself is never cut.
 *   <li>A loan that has met a cancellation is evicted, if it may have left a lock, a setting or a transaction behind.
 *   <li>Nothing is asked of a lazy connection that would make it fetch its target sooner than the application does.
 * </ol>
 */
public final class GuardedConnection implements DelegatingConnection, DriverCalls {

    final Transaction transaction = new Transaction();

    private final Connection delegate;
    private final Loan loan;
    /** What the application has: this, or a proxy that adds the interfaces of the driver. */
    private final Connection front;

    private @Nullable JdbcCall lastCall;
    private @Nullable Dialect dialect;
    /** Whether it is known to have a physical connection. */
    private boolean fetched;
    /** Whether it wraps another guard, which is closer to the pool, and to which it leaves everything. */
    private boolean redundant;
    private boolean sessionChanged;
    private boolean metCancellation;
    private volatile boolean aborted;
    private volatile boolean returned;

    private GuardedConnection(Connection delegate, Loan loan) {
        this.delegate = delegate;
        this.loan = loan;
        this.fetched = loan.pool().ownsItsConnections();
        transaction.begin(Caller.current()); // A pool may lend it with auto-commit off.
        this.front = DriverInterfaces.keep(Connection.class, this, delegate);
    }

    Pool pool() {
        return loan.pool();
    }

    /** Returns the connection of a loan, guarded. */
    public static Connection of(Loan loan) {
        Connection lent = loan.handOut();
        if (!loan.isGated() && behind(lent) != null) {
            loan.end();
            return lent;
        }
        return new GuardedConnection(lent, loan).front;
    }

    /** Returns the guard that {@code object} is, or is a proxy of. */
    public static @Nullable GuardedConnection behind(@Nullable Object object) {
        return DriverInterfaces.guardOf(object) instanceof GuardedConnection guard ? guard : null;
    }

    /** The pool has taken the connection back by other means than a close. */
    public void noteReturned() {
        returned = true;
        loan.end();
    }

    public boolean isReturned() {
        return returned;
    }

    @Override
    public Connection delegate() {
        return delegate;
    }

    Connection front() {
        return front;
    }

    JdbcTimeouts timeouts() {
        return loan.pool().timeouts();
    }

    @Nullable Dialect knownDialect() {
        return fetched ? dialect() : null;
    }

    /** Only for a connection that has handed something out. */
    Dialect dialect() {
        if (dialect == null) {
            dialect = Dialect.of(delegate);
        }
        return dialect;
    }

    /**
     * Makes a call that may wait for the server, so that a cancellation of {@code caller} can end it.
     *
     * @param madeUnder the cancellation that had already happened when {@code target} was made
     */
    <D, T extends @Nullable Object> T watch(
            @Nullable Caller caller, CallKind kind, boolean timed, @Nullable Statement statement,
            @Nullable Cancellation madeUnder, D target, SqlFunction<D, T> call) throws SQLException {
        if (kind.executes()) {
            transaction.begin(caller);
        }
        try {
            // A result can outlive the loan, and a cancel would then hit the next borrower's statement.
            if (caller == null || redundant || (returned && kind != CallKind.HOUSEKEEPING)) {
                return call.apply(target);
            }
            try (Caller.Deferral _ = caller.deferInterrupts()) {
                refuseIfJustCut(caller, kind);
                T result = idleCall().of(kind, statement, timed).<D, T>make(caller, madeUnder, target, call);
                refuseIfJustCut(caller, kind);
                return result;
            }
        } catch (SQLException failure) {
            metCancellation |= JdbcTimeouts.cancellationOf(caller) != null;
            loan.endIfClosed();
            throw failure;
        }
    }

    private JdbcCall idleCall() {
        JdbcCall call = lastCall;
        if (call == null || !call.isIdle()) {
            call = new JdbcCall(this);
            lastCall = call;
        }
        return call;
    }

    private void refuseIfJustCut(Caller caller, CallKind kind) throws SQLException {
        try {
            if (kind.mayBeRefused()) {
                JdbcTimeouts.refuseIfJustCut(caller);
            }
        } catch (SQLException cut) {
            if (kind.executes()) {
                noteCancelledStatement(); // It is reported as failed, so it must not commit.
            }
            throw cut;
        }
    }

    @Override
    public <D, T extends @Nullable Object> T call(
            CallKind kind, @Nullable Cancellation madeUnder, D target, SqlFunction<D, T> call) throws SQLException {
        return this.<D, T>watch(Caller.current(), kind, true, null, madeUnder, target, call);
    }

    @Override
    public <T extends @Nullable Object> T call(SqlFunction<Connection, T> call) throws SQLException {
        return this.<Connection, T>call(CallKind.HOUSEKEEPING, null, delegate, call);
    }

    @Override
    public void noteCancelledStatement() {
        transaction.noteCancelledStatement();
    }

    /** A pool does not always notice that by itself. */
    void noteAborted() {
        aborted = true;
    }

    void noteSessionChanged() {
        sessionChanged = true;
    }

    @Override
    public Statement create(SqlFunction<Connection, Statement> call) throws SQLException {
        Statement made = open(call);
        return redundant ? made : new GuardedStatement(this, made, null).front(Statement.class);
    }

    @Override
    public PreparedStatement prepare(String sql, SqlFunction<Connection, PreparedStatement> call) throws SQLException {
        PreparedStatement made = open(call);
        return redundant ? made : new GuardedPreparedStatement(this, made, sql).front(PreparedStatement.class);
    }

    @Override
    public CallableStatement prepareCallable(String sql, SqlFunction<Connection, CallableStatement> call)
            throws SQLException {
        CallableStatement made = open(call);
        return redundant ? made : new GuardedCallableStatement(this, made, sql).front(CallableStatement.class);
    }

    @Override
    public DatabaseMetaData getMetaData() throws SQLException {
        DatabaseMetaData made = open(Connection::getMetaData);
        return redundant ? made : GuardedMetaData.of(made, this);
    }

    /** What the connection hands out has its physical connection, so asking that what it wraps has no side effect. */
    private <T extends Wrapper> T open(SqlFunction<Connection, T> call) throws SQLException {
        Caller caller = Caller.current();
        T made = watch(
                caller, CallKind.OPEN_OR_CLOSE, false, null, JdbcTimeouts.cancellationOf(caller), delegate, call);
        noteFetched();
        return made;
    }

    private void noteFetched() {
        if (!fetched) {
            fetched = true;
            if (innerGuard() instanceof GuardedConnection inner) {
                redundant = true;
                transaction.handOverTo(inner.transaction);
            }
        }
    }

    private @Nullable GuardedConnection innerGuard() {
        try {
            return delegate.isWrapperFor(GuardedConnection.class) ? delegate.unwrap(GuardedConnection.class) : null;
        } catch (SQLException | AbstractMethodError cannotSay) {
            return null;
        }
    }

    @Override
    public void commit() throws SQLException {
        if (redundant) {
            delegate.commit();
            return;
        }
        CancelPoint point = CancelPoint.before(CancelPoint.Kind.COMMIT, null);
        Caller caller = Caller.current();
        try (Caller.Deferral _ = caller == null ? null : caller.deferInterrupts()) {
            transaction.reportIfOutsideItsShield(caller);
            if (!transaction.tryCommit(caller, timeouts(), false) && !delegate.getAutoCommit()) {
                throw rollBackInstead(caller);
            }
            commitUncut(Connection::commit);
            transaction.end(true);
        }
        point.after();
    }

    @Override
    public void setAutoCommit(boolean on) throws SQLException {
        SqlConsumer<Connection> set = connection -> connection.setAutoCommit(on);
        if (redundant || on == delegate.getAutoCommit()) {
            run(set);
            return;
        }
        Caller caller = Caller.current();
        try (Caller.Deferral _ = caller == null ? null : caller.deferInterrupts()) {
            SQLException refusal =
                    on && !transaction.tryCommit(caller, timeouts(), true) ? rollBackInstead(caller) : null;
            if (on && transaction.mayBeOpen()) {
                commitUncut(set);
            } else {
                run(set);
            }
            transaction.end(false);
            if (refusal != null) {
                throw refusal;
            }
            if (!on) {
                transaction.begin(caller);
            }
        }
    }

    private void commitUncut(SqlConsumer<Connection> commit) throws SQLException {
        try {
            commit.accept(delegate);
        } catch (SQLException failure) {
            loan.endIfClosed();
            throw failure;
        }
    }

    private SQLException rollBackInstead(@Nullable Caller caller) throws SQLException {
        metCancellation = true;
        run(Connection::rollback);
        transaction.end(false);
        return JdbcTimeouts.refusal(
                "The transaction was rolled back, because it was cancelled before its commit.", caller);
    }

    @Override
    public void rollback() throws SQLException {
        run(Connection::rollback);
        transaction.reportIfOutsideItsShield(Caller.current());
        transaction.end(false);
    }

    @Override
    public void rollback(Savepoint savepoint) throws SQLException {
        run(connection -> connection.rollback(savepoint));
        transaction.noteRollbackToSavepoint();
    }

    /**
     * A statement that may have begun a transaction of its own has been cut. In auto-commit nothing else would end
     * that, and the loan's later statements would join it.
     */
    void rollBackAfterStatement() {
        try {
            if (delegate.getAutoCommit()) {
                run(connection -> {
                    try (Statement statement = connection.createStatement()) {
                        statement.execute("rollback");
                    }
                });
            }
        } catch (SQLException _) {
            // There was none, or the connection is lost.
        }
    }

    @Override
    public void setSchema(String schema) throws SQLException {
        noteSessionChanged();
        run(connection -> connection.setSchema(schema));
    }

    @Override
    public void setCatalog(String catalog) throws SQLException {
        noteSessionChanged();
        run(connection -> connection.setCatalog(catalog));
    }

    @Override
    public void setClientInfo(String name, String value) throws SQLClientInfoException {
        setClientInfo(connection -> connection.setClientInfo(name, value));
    }

    @Override
    public void setClientInfo(Properties properties) throws SQLClientInfoException {
        setClientInfo(connection -> connection.setClientInfo(properties));
    }

    private void setClientInfo(SqlConsumer<Connection> set) throws SQLClientInfoException {
        try {
            run(set);
        } catch (SQLException failure) {
            throw failure instanceof SQLClientInfoException own ? own : new SQLClientInfoException(Map.of(), failure);
        }
    }

    @Override
    public void close() throws SQLException {
        if (returned) {
            delegate.close();
            return;
        }
        returned = true;
        try {
            Caller caller = Caller.current();
            boolean evict = aborted || (sessionChanged && fetched && !redundant
                    && (metCancellation || JdbcTimeouts.cancellationOf(caller) != null));
            SqlConsumer<Connection> close = evict ? loan::evict : Connection::close;
            this.<Connection, @Nullable Void>watch(caller, CallKind.HOUSEKEEPING, false, null, null, delegate, close);
        } finally {
            loan.end();
        }
    }

    @Override
    public void abort(Executor executor) throws SQLException {
        try {
            delegate.abort(executor);
        } finally {
            noteReturned();
        }
    }

    @Override
    public boolean isWrapperFor(Class<?> type) throws SQLException {
        return type == GuardedConnection.class || call(connection -> connection.isWrapperFor(type));
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        if (type == GuardedConnection.class) {
            return redundant ? delegate.unwrap(type) : type.cast(this);
        }
        T raw = call(connection -> connection.unwrap(type));
        if (Dialect.isPhysical(raw)) {
            noteFetched();
        }
        if (redundant || raw == null || raw == delegate) {
            return raw;
        }
        expose();
        return fetched ? type.cast(dialect().expose(raw, type, this)) : raw;
    }

    /** The application is about to use the driver's own API. */
    void expose() throws SQLException {
        transaction.expose(Caller.current(), delegate.getAutoCommit());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return delegate.equals(behind(other) instanceof GuardedConnection guard ? guard.delegate : other);
    }

    @Override
    public int hashCode() {
        return delegate.hashCode();
    }

    @Override
    public String toString() {
        return delegate.toString();
    }
}
