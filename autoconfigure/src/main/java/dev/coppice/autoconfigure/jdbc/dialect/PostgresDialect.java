package dev.coppice.autoconfigure.jdbc.dialect;

import dev.coppice.autoconfigure.jdbc.call.CallKind;
import dev.coppice.autoconfigure.jdbc.call.DriverCalls;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGStatement;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.core.NativeDetector;

/** pgjdbc. Loaded only where that is. */
final class PostgresDialect extends Dialect {

    static final Dialect INSTANCE = new PostgresDialect();

    /**
     * The driver sends {@code BEGIN} and a transaction's first statement together. If a cancel hit the {@code BEGIN},
     * the server would run the statement and commit it. So the cancel waits until the server has answered the first.
     * It reads the field, because in 42.7.8 the getter waits for the running statement.
     */
    @Override
    public boolean mayCancel(Connection connection, CallKind kind) throws SQLException {
        BaseConnection postgres = connection.unwrap(BaseConnection.class);
        return !kind.executes() || postgres.getAutoCommit() || TransactionState.IDLE
                != new DirectFieldAccessor(postgres.getQueryExecutor()).getPropertyValue("transactionState");
    }

    /** A statement's own cancel does nothing while a cursor fetches. */
    @Override
    public void cancel(Connection connection, @Nullable Statement statement, CallKind kind) throws SQLException {
        connection.unwrap(BaseConnection.class).cancelQuery();
    }

    @Override
    public boolean buffersResults() {
        return true;
    }

    @Override
    public int rowsPerFetch(ResultSet rows) {
        try {
            return rows.getStatement() instanceof Statement maker
                    && !maker.unwrap(PGStatement.class).getAdaptiveFetch() ? rows.getFetchSize() : UNKNOWN;
        } catch (SQLException wrappedByAnother) {
            return UNKNOWN;
        }
    }

    @Override
    public boolean hasTransactionalSettings() {
        return true;
    }

    @Override
    public Object expose(Object raw, Class<?> type, DriverCalls guard) throws SQLException {
        if (NativeDetector.inNativeImage() || !(raw instanceof BaseConnection postgres)) {
            return raw;
        }
        BaseConnection view = PostgresCopy.guard(postgres, guard);
        return type == BaseConnection.class ? view : raw;
    }
}
