package dev.coppice.autoconfigure.jdbc;

import java.sql.Array;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Statement;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGStatement;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.springframework.core.NativeDetector;

/** pgjdbc. Loaded only where that is. */
final class PostgresDriver extends Driver {

    private final BaseConnection postgres;
    private @Nullable BaseConnection withGuardedCopy;

    private PostgresDriver(Connection connection) throws SQLException {
        super(connection);
        this.postgres = connection.unwrap(BaseConnection.class);
    }

    static @Nullable Driver behind(Connection connection) throws SQLException {
        return connection.isWrapperFor(BaseConnection.class) ? new PostgresDriver(connection) : null;
    }

    /**
     * Left alone, pgjdbc sends {@code BEGIN} and a transaction's first statement together. A cancel can then hit the
     * {@code BEGIN}, after which the server runs the statement and commits. An ordinary statement would do to open the
     * transaction, but {@code autosave} gives it a savepoint, which bars SET TRANSACTION.
     */
    @Override
    void beforeExecuting(LongSupplier nanos) throws SQLException {
        if (!connection.getAutoCommit() && postgres.getTransactionState() == TransactionState.IDLE
                && !postgres.hintReadOnly()) {
            postgres.execSQLUpdate("BEGIN");
        }
    }

    /** A statement's own cancel does nothing while a cursor fetches. */
    @Override
    void cancel(@Nullable Statement statement, CallKind kind) throws SQLException {
        postgres.cancelQuery();
    }

    @Override
    boolean readsWholeRows() {
        return true;
    }

    @Override
    int batchOf(ResultSet rows) {
        try {
            return rows.getStatement() instanceof Statement maker
                    && !maker.unwrap(PGStatement.class).getAdaptiveFetch() ? rows.getFetchSize() : NO_BATCH;
        } catch (SQLException wrappedByAnother) {
            return NO_BATCH;
        }
    }

    /** These are in memory. */
    @Override
    boolean goesUnguarded(Object value) {
        return value instanceof Array || value instanceof SQLXML;
    }

    @Override
    Object expose(Object raw, Class<?> type, GuardedConnection guard) throws SQLException {
        if (NativeDetector.inNativeImage()) {
            return raw;
        }
        if (withGuardedCopy == null) {
            withGuardedCopy = PostgresCopy.guard(postgres, guard);
        }
        return type == BaseConnection.class ? withGuardedCopy : raw;
    }
}
