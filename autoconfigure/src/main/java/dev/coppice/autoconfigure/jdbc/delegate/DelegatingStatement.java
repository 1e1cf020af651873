package dev.coppice.autoconfigure.jdbc.delegate;

import java.sql.SQLException;
import java.sql.Statement;

/** Passes on the calls that do not reach the server, and sends SQL through {@link #executeSql}. */
public interface DelegatingStatement extends Statement {

    Statement delegate();

    <T> T executeSql(String sql, SqlFunction<Statement, T> call) throws SQLException;

    @Override
    default int executeUpdate(String sql) throws SQLException {
        return executeSql(sql, statement -> statement.executeUpdate(sql));
    }

    @Override
    default int getMaxFieldSize() throws SQLException {
        return delegate().getMaxFieldSize();
    }

    @Override
    default void setMaxFieldSize(int max) throws SQLException {
        delegate().setMaxFieldSize(max);
    }

    @Override
    default int getMaxRows() throws SQLException {
        return delegate().getMaxRows();
    }

    @Override
    default void setMaxRows(int max) throws SQLException {
        delegate().setMaxRows(max);
    }

    @Override
    default void setEscapeProcessing(boolean enable) throws SQLException {
        delegate().setEscapeProcessing(enable);
    }

    @Override
    default int getQueryTimeout() throws SQLException {
        return delegate().getQueryTimeout();
    }

    @Override
    default void setQueryTimeout(int seconds) throws SQLException {
        delegate().setQueryTimeout(seconds);
    }

    @Override
    default void cancel() throws SQLException {
        delegate().cancel();
    }

    @Override
    default void clearWarnings() throws SQLException {
        delegate().clearWarnings();
    }

    @Override
    default void setCursorName(String name) throws SQLException {
        delegate().setCursorName(name);
    }

    @Override
    default boolean execute(String sql) throws SQLException {
        return executeSql(sql, statement -> statement.execute(sql));
    }

    @Override
    default int getUpdateCount() throws SQLException {
        return delegate().getUpdateCount();
    }

    @Override
    default void setFetchDirection(int direction) throws SQLException {
        delegate().setFetchDirection(direction);
    }

    @Override
    default int getFetchDirection() throws SQLException {
        return delegate().getFetchDirection();
    }

    @Override
    default void setFetchSize(int count) throws SQLException {
        delegate().setFetchSize(count);
    }

    @Override
    default int getFetchSize() throws SQLException {
        return delegate().getFetchSize();
    }

    @Override
    default int getResultSetConcurrency() throws SQLException {
        return delegate().getResultSetConcurrency();
    }

    @Override
    default int getResultSetType() throws SQLException {
        return delegate().getResultSetType();
    }

    @Override
    default int executeUpdate(String sql, int keys) throws SQLException {
        return executeSql(sql, statement -> statement.executeUpdate(sql, keys));
    }

    @Override
    default int executeUpdate(String sql, int[] columnIndexes) throws SQLException {
        return executeSql(sql, statement -> statement.executeUpdate(sql, columnIndexes));
    }

    @Override
    default int executeUpdate(String sql, String[] columnNames) throws SQLException {
        return executeSql(sql, statement -> statement.executeUpdate(sql, columnNames));
    }

    @Override
    default boolean execute(String sql, int keys) throws SQLException {
        return executeSql(sql, statement -> statement.execute(sql, keys));
    }

    @Override
    default boolean execute(String sql, int[] columnIndexes) throws SQLException {
        return executeSql(sql, statement -> statement.execute(sql, columnIndexes));
    }

    @Override
    default boolean execute(String sql, String[] columnNames) throws SQLException {
        return executeSql(sql, statement -> statement.execute(sql, columnNames));
    }

    @Override
    default int getResultSetHoldability() throws SQLException {
        return delegate().getResultSetHoldability();
    }

    @Override
    default boolean isClosed() throws SQLException {
        return delegate().isClosed();
    }

    @Override
    default void setPoolable(boolean poolable) throws SQLException {
        delegate().setPoolable(poolable);
    }

    @Override
    default boolean isPoolable() throws SQLException {
        return delegate().isPoolable();
    }

    @Override
    default void closeOnCompletion() throws SQLException {
        delegate().closeOnCompletion();
    }

    @Override
    default boolean isCloseOnCompletion() throws SQLException {
        return delegate().isCloseOnCompletion();
    }

    @Override
    default long getLargeUpdateCount() throws SQLException {
        return delegate().getLargeUpdateCount();
    }

    @Override
    default void setLargeMaxRows(long max) throws SQLException {
        delegate().setLargeMaxRows(max);
    }

    @Override
    default long getLargeMaxRows() throws SQLException {
        return delegate().getLargeMaxRows();
    }

    @Override
    default long executeLargeUpdate(String sql) throws SQLException {
        return executeSql(sql, statement -> statement.executeLargeUpdate(sql));
    }

    @Override
    default long executeLargeUpdate(String sql, int keys) throws SQLException {
        return executeSql(sql, statement -> statement.executeLargeUpdate(sql, keys));
    }

    @Override
    default long executeLargeUpdate(String sql, int[] columnIndexes) throws SQLException {
        return executeSql(sql, statement -> statement.executeLargeUpdate(sql, columnIndexes));
    }

    @Override
    default long executeLargeUpdate(String sql, String[] columnNames) throws SQLException {
        return executeSql(sql, statement -> statement.executeLargeUpdate(sql, columnNames));
    }

    @Override
    default String enquoteLiteral(String val) throws SQLException {
        return delegate().enquoteLiteral(val);
    }

    @Override
    default String enquoteIdentifier(String identifier, boolean alwaysQuote) throws SQLException {
        return delegate().enquoteIdentifier(identifier, alwaysQuote);
    }

    @Override
    default boolean isSimpleIdentifier(String identifier) throws SQLException {
        return delegate().isSimpleIdentifier(identifier);
    }

    @Override
    default String enquoteNCharLiteral(String val) throws SQLException {
        return delegate().enquoteNCharLiteral(val);
    }

    @Override
    default <T> T unwrap(Class<T> type) throws SQLException {
        return delegate().unwrap(type);
    }

    @Override
    default boolean isWrapperFor(Class<?> type) throws SQLException {
        return delegate().isWrapperFor(type);
    }
}
