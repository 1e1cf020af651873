package dev.coppice.autoconfigure.jdbc.guard;

import dev.coppice.autoconfigure.jdbc.call.CallKind;
import dev.coppice.autoconfigure.jdbc.delegate.DelegatingResultSet;
import dev.coppice.autoconfigure.jdbc.delegate.SqlConsumer;
import dev.coppice.autoconfigure.jdbc.delegate.SqlFunction;
import dev.coppice.autoconfigure.jdbc.dialect.Dialect;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A result. Moving among rows that are in memory goes straight to the driver, unless the caller is cancelled. */
public final class GuardedResultSet implements DelegatingResultSet {

    /** In place of a fetch size: there is nothing more to fetch. */
    private static final int ALL = 0;

    private final ResultSet delegate;
    private final GuardedConnection connection;
    private final @Nullable GuardedStatement statement;
    private final ResultSet front;
    private final @Nullable Caller maker = Caller.current();
    private final @Nullable Cancellation madeUnder;
    /** Whether it has a fetch size. Without one it seldom waits, and timing each row would only cost. */
    private final boolean timed;

    private int rowsPerFetch;
    /** Has a bit for each of the first columns that is known to be in memory, and so to be no cursor. */
    private long plainColumns;

    GuardedResultSet(
            ResultSet delegate, GuardedConnection connection, @Nullable GuardedStatement statement,
            @Nullable Cancellation madeUnder, boolean buffered) {
        this.delegate = delegate;
        this.connection = connection;
        this.statement = statement;
        this.madeUnder = madeUnder;
        this.timed = hasAFetchSize(delegate);
        Dialect dialect = connection.dialect();
        this.rowsPerFetch = timed ? dialect.rowsPerFetch(delegate) : (buffered ? ALL : Dialect.UNKNOWN);
        // A proxy would double the time of reading rows from memory.
        this.front = dialect.buffersResults() ? this : DriverInterfaces.keep(ResultSet.class, this, delegate);
    }

    static ResultSet ofMetaData(ResultSet rows, GuardedConnection connection, @Nullable Cancellation madeUnder) {
        return new GuardedResultSet(rows, connection, null, madeUnder, false).front;
    }

    /** Guards a value that is a cursor, unless the caller has asked for it by a class of the driver's. */
    @SuppressWarnings("unchecked") // It is an instance of the type that was asked for.
    static <T extends @Nullable Object> T ofValue(
            T value, Class<?> wanted, GuardedConnection connection, @Nullable GuardedStatement statement,
            @Nullable Cancellation madeUnder) {
        if (!(value instanceof ResultSet rows)) {
            return value;
        }
        ResultSet guarded = new GuardedResultSet(rows, connection, statement, madeUnder, false).front;
        return wanted.isInstance(guarded) ? (T) guarded : value;
    }

    private static boolean hasAFetchSize(ResultSet rows) {
        try {
            return rows.getFetchSize() != 0;
        } catch (SQLException | UnsupportedOperationException closedOrUnsupported) {
            return false;
        }
    }

    ResultSet front() {
        return front;
    }

    @Override
    public ResultSet delegate() {
        return delegate;
    }

    @Override
    public boolean next() throws SQLException {
        boolean inMemory = rowsPerFetch == ALL || (rowsPerFetch > 0 && delegate.getRow() % rowsPerFetch != 0);
        boolean cancelled = maker != null && maker.pendingCancellation() != null;
        return (inMemory && !cancelled) ? delegate.next() : fetch(ResultSet::next);
    }

    @Override
    public <T extends @Nullable Object> T fetch(SqlFunction<ResultSet, T> call) throws SQLException {
        return this.<T>watch(CallKind.READ, timed, call);
    }

    @Override
    public void write(SqlConsumer<ResultSet> call) throws SQLException {
        connection.transaction.beforeWrite(Caller.current(), connection.getAutoCommit());
        this.<@Nullable Void>watch(CallKind.QUERY, true, call);
    }

    private <T extends @Nullable Object> T watch(CallKind kind, boolean counts, SqlFunction<ResultSet, T> call)
            throws SQLException {
        Caller caller = Caller.current();
        return statement == null
                ? connection.<ResultSet, T>watch(caller, kind, counts, null, madeUnder, delegate, call)
                : statement.<ResultSet, T>watch(caller, kind, counts, madeUnder, delegate, call);
    }

    @Override
    public @Nullable Object getObject(int column) throws SQLException {
        return isPlain(column) ? delegate.getObject(column)
                : read(column, Object.class, rows -> rows.getObject(column));
    }

    @Override
    public @Nullable Object getObject(int column, Map<String, Class<?>> types) throws SQLException {
        return isPlain(column) ? delegate.getObject(column, types)
                : read(column, Object.class, rows -> rows.getObject(column, types));
    }

    @Override
    public <T> @Nullable T getObject(int column, Class<T> type) throws SQLException {
        return isPlain(column) ? delegate.getObject(column, type)
                : read(column, type, rows -> rows.getObject(column, type));
    }

    @Override
    public @Nullable Object getObject(String label) throws SQLException {
        return read(0, Object.class, rows -> rows.getObject(label));
    }

    @Override
    public @Nullable Object getObject(String label, Map<String, Class<?>> types) throws SQLException {
        return read(0, Object.class, rows -> rows.getObject(label, types));
    }

    @Override
    public <T> @Nullable T getObject(String label, Class<T> type) throws SQLException {
        return read(0, type, rows -> rows.getObject(label, type));
    }

    private boolean isPlain(int column) {
        return column < Long.SIZE && (plainColumns & (1L << column)) != 0;
    }

    /** Reading an object may look up its type, or fetch a whole cursor. Column zero stands for one that is named. */
    private <T> @Nullable T read(int column, Class<?> wanted, SqlFunction<ResultSet, @Nullable T> call)
            throws SQLException {
        T value = this.<@Nullable T>watch(CallKind.READ, false, call);
        if (value != null && !(value instanceof ResultSet) && column > 0 && column < Long.SIZE
                && connection.dialect().buffersResults()) {
            plainColumns |= 1L << column;
        }
        return ofValue(value, wanted, connection, statement, madeUnder);
    }

    @Override
    public void setFetchSize(int size) throws SQLException {
        if (rowsPerFetch != ALL && size != rowsPerFetch) {
            rowsPerFetch = Dialect.UNKNOWN;
        }
        delegate.setFetchSize(size);
    }

    @Override
    public void close() throws SQLException {
        if (rowsPerFetch == ALL) {
            delegate.close();
        } else {
            SqlConsumer<ResultSet> close = ResultSet::close;
            this.<@Nullable Void>watch(CallKind.OPEN_OR_CLOSE, false, close);
        }
    }

    @Override
    public @Nullable Statement getStatement() throws SQLException {
        Statement own = delegate.getStatement();
        if (statement != null) {
            return statement.front();
        }
        return own == null ? null : new GuardedStatement(connection, own, null).front(Statement.class);
    }

    @Override
    public String toString() {
        return delegate.toString();
    }
}
