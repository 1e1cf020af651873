package dev.coppice.autoconfigure.jdbc.guard;

import dev.coppice.autoconfigure.jdbc.call.CallKind;
import dev.coppice.autoconfigure.jdbc.call.JdbcTimeouts;
import dev.coppice.autoconfigure.jdbc.delegate.DelegatingStatement;
import dev.coppice.autoconfigure.jdbc.delegate.SqlConsumer;
import dev.coppice.autoconfigure.jdbc.delegate.SqlFunction;
import dev.coppice.autoconfigure.jdbc.dialect.Dialect;
import dev.coppice.autoconfigure.jdbc.dialect.SqlTraits;
import dev.coppice.autoconfigure.jdbc.dialect.SqlTraits.Trait;
import dev.coppice.internal.util.CancelPoint;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement, which tells its connection what it may do, and refuses a repeat of what has just been cancelled. */
public sealed class GuardedStatement implements DelegatingStatement permits GuardedPreparedStatement {

    final GuardedConnection connection;

    private final Statement delegate;
    private Statement front = this;

    private @Nullable String sql;
    /** The values that were set since it last ran, by which a repeat is recognised. */
    private @Nullable Object @Nullable [] values;
    private int valueCount;
    /** Whether those values have been used, so that the next starts a new row. */
    private boolean valuesUsed;
    /** Null while its batch is empty. */
    private @Nullable SqlTraits batch;

    /** The cancellation that had already happened when it last ran. */
    private @Nullable Cancellation ranUnder;
    /** Whether all its results are in memory, so that reading or closing them cannot block. */
    private boolean buffered;
    private @Nullable GuardedResultSet current;

    GuardedStatement(GuardedConnection connection, Statement delegate, @Nullable String sql) {
        this.connection = connection;
        this.delegate = delegate;
        this.sql = sql;
    }

    /** Makes what the application gets. */
    final <S extends Statement> S front(Class<S> type) {
        S made = DriverInterfaces.keep(type, type.cast(this), delegate);
        front = made;
        return made;
    }

    final Statement front() {
        return front;
    }

    @Override
    public Statement delegate() {
        return delegate;
    }

    public final void noteParameter(@Nullable Object value) {
        if (valuesUsed) {
            valuesUsed = false;
            valueCount = 0;
        }
        if (values == null || valueCount == values.length) {
            values = values == null ? new Object[4] : Arrays.copyOf(values, 2 * valueCount);
        }
        values[valueCount++] = value;
    }

    @Override
    public final <T> T executeSql(String text, SqlFunction<Statement, T> call) throws SQLException {
        sql = text;
        valueCount = 0;
        return execute(CallKind.QUERY, SqlTraits.of(text), delegate, call);
    }

    /** Runs the SQL that it was prepared with. */
    final <S extends Statement, T> T executePrepared(S target, SqlFunction<S, T> call) throws SQLException {
        return execute(CallKind.QUERY, SqlTraits.of(sql), target, call);
    }

    private <S extends Statement, T> T execute(CallKind kind, SqlTraits traits, S target, SqlFunction<S, T> call)
            throws SQLException {
        CancelPoint point = CancelPoint.before(CancelPoint.Kind.SQL, sql);
        Caller caller = Caller.current();
        valuesUsed = true;
        buffered = false;
        ranUnder = JdbcTimeouts.cancellationOf(caller);
        if (ranUnder != null && ranUnder.hasCut(identity())) {
            throw JdbcTimeouts.refusal("The statement was refused, because it has just been cancelled.", caller);
        }
        if (kind == CallKind.BATCH || traits.has(Trait.WRITES)) {
            connection.transaction.beforeWrite(caller, connection.getAutoCommit());
            ranUnder = ranUnder == null ? null : JdbcTimeouts.cancellationOf(caller); // An effect can lift it.
        } else {
            connection.transaction.beforeRead();
        }
        Dialect dialect = connection.dialect();
        boolean cut = false;
        try {
            if (point.during()) {
                throw cutByATest(caller);
            }
            T result = watch(caller, kind, true, ranUnder, target, call);
            point.after();
            buffered = dialect.buffersResults() && hasNoFetchSize();
            return result;
        } catch (SQLException failure) {
            cut = JdbcTimeouts.cancellationOf(caller) != null;
            if (cut && traits.has(Trait.BEGINS_TRANSACTION)) {
                connection.rollBackAfterStatement();
            }
            throw failure;
        } finally {
            if (traits.has(Trait.CHANGES_SESSION) || (traits.has(Trait.CALLS_FUNCTION) && !cut)
                    || (traits.has(Trait.SETS_LOCALLY) && !dialect.hasTransactionalSettings())) {
                connection.noteSessionChanged();
            }
        }
    }

    /** A real cancel would race with the statement, so a test gets the outcome in which the cancel wins. */
    private SQLException cutByATest(@Nullable Caller caller) {
        connection.noteCancelledStatement();
        if (JdbcTimeouts.cancellationOf(caller) instanceof Cancellation cut) {
            cut.noteCut(identity());
        }
        return JdbcTimeouts.refusal("The statement was cancelled.", caller);
    }

    private boolean hasNoFetchSize() {
        try {
            return delegate.getFetchSize() == 0;
        } catch (SQLException closedMeanwhile) {
            return false;
        }
    }

    /** Makes a call of this statement or of one of its results. */
    final <D, T extends @Nullable Object> T watch(
            @Nullable Caller caller, CallKind kind, boolean timed, @Nullable Cancellation madeUnder, D target,
            SqlFunction<D, T> call) throws SQLException {
        try {
            return connection.<D, T>watch(caller, kind, timed, delegate, madeUnder, target, call);
        } catch (SQLException failure) {
            if (madeUnder == null && JdbcTimeouts.cancellationOf(caller) instanceof Cancellation cut) {
                cut.noteCut(identity());
                failure.addSuppressed(cut.asException()); // The driver's own does not say why.
            }
            throw failure;
        }
    }

    /** Makes a call that cannot block if the results are in memory. */
    private <T extends @Nullable Object> T onResults(CallKind kind, SqlFunction<Statement, T> call)
            throws SQLException {
        return buffered ? call.apply(delegate)
                : this.<Statement, T>watch(Caller.current(), kind, kind == CallKind.READ, ranUnder, delegate, call);
    }

    private List<@Nullable Object> identity() {
        return Arrays.asList(sql, values == null ? List.of() : Arrays.asList(Arrays.copyOf(values, valueCount)));
    }

    /** Guards a result of the last execution. Asked for the same one again, it returns the same guard. */
    final ResultSet guard(ResultSet rows) {
        if (rows == null) {
            return rows;
        }
        if (current == null || current.delegate() != rows) {
            current = new GuardedResultSet(rows, connection, this, ranUnder, buffered);
        }
        return current.front();
    }

    /** Guards a value that is a cursor. */
    final <T extends @Nullable Object> T guardValue(T value, Class<?> wanted) {
        return GuardedResultSet.ofValue(value, wanted, connection, this, ranUnder);
    }

    @Override
    public final ResultSet executeQuery(String text) throws SQLException {
        return guard(executeSql(text, statement -> statement.executeQuery(text)));
    }

    @Override
    public final ResultSet getResultSet() throws SQLException {
        return guard(delegate.getResultSet());
    }

    @Override
    public final ResultSet getGeneratedKeys() throws SQLException {
        return guard(onResults(CallKind.READ, Statement::getGeneratedKeys));
    }

    @Override
    public final boolean getMoreResults() throws SQLException {
        return onResults(CallKind.READ, Statement::getMoreResults);
    }

    @Override
    public final boolean getMoreResults(int keep) throws SQLException {
        return onResults(CallKind.READ, statement -> statement.getMoreResults(keep));
    }

    /** MySQL and MariaDB ask the server. */
    @Override
    public final @Nullable SQLWarning getWarnings() throws SQLException {
        return this.<Statement, @Nullable SQLWarning>watch(
                Caller.current(), CallKind.HOUSEKEEPING, false, ranUnder, delegate, Statement::getWarnings);
    }

    @Override
    public final void addBatch(String text) throws SQLException {
        delegate.addBatch(text);
        noteParameter(text);
        sql = null;
        batch = batch == null ? SqlTraits.of(text) : batch.and(SqlTraits.of(text));
    }

    /** A row of the SQL that it was prepared with has been added to the batch. */
    final void noteBatched() {
        valuesUsed = true;
        batch = batch == null ? SqlTraits.of(sql) : batch;
    }

    @Override
    public final void clearBatch() throws SQLException {
        delegate.clearBatch();
        valuesUsed = true;
        batch = null;
    }

    @Override
    public final int[] executeBatch() throws SQLException {
        return executeBatch(Statement::executeBatch);
    }

    @Override
    public final long[] executeLargeBatch() throws SQLException {
        return executeBatch(Statement::executeLargeBatch);
    }

    /** A batch that is refused stays in the driver's statement. */
    private <T> T executeBatch(SqlFunction<Statement, T> call) throws SQLException {
        return batch == null ? call.apply(delegate) : execute(CallKind.BATCH, batch, delegate, statement -> {
            batch = null;
            return call.apply(statement);
        });
    }

    @Override
    public final void close() throws SQLException {
        SqlConsumer<Statement> close = Statement::close;
        this.<@Nullable Void>onResults(CallKind.OPEN_OR_CLOSE, close);
    }

    @Override
    public final Connection getConnection() throws SQLException {
        delegate.getConnection(); // It throws if the statement is closed.
        return connection.front();
    }

    @Override
    public final String toString() {
        return delegate.toString();
    }
}
