package dev.coppice.autoconfigure.jdbc.delegate;

import java.sql.Array;
import java.sql.Blob;
import java.sql.CallableStatement;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.NClob;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.SQLXML;
import java.sql.Savepoint;
import java.sql.ShardingKey;
import java.sql.Statement;
import java.sql.Struct;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Sends each call that may block through one of a few methods. Those of a transaction are left to implement. */
public interface DelegatingConnection extends Connection {

    Connection delegate();

    <T extends @Nullable Object> T call(SqlFunction<Connection, T> call) throws SQLException;

    Statement create(SqlFunction<Connection, Statement> call) throws SQLException;

    PreparedStatement prepare(String sql, SqlFunction<Connection, PreparedStatement> call) throws SQLException;

    CallableStatement prepareCallable(String sql, SqlFunction<Connection, CallableStatement> call) throws SQLException;

    default void run(SqlConsumer<Connection> call) throws SQLException {
        this.<@Nullable Void>call(call);
    }

    @Override
    default Statement createStatement() throws SQLException {
        return create(Connection::createStatement);
    }

    @Override
    default PreparedStatement prepareStatement(String sql) throws SQLException {
        return prepare(sql, connection -> connection.prepareStatement(sql));
    }

    @Override
    default CallableStatement prepareCall(String sql) throws SQLException {
        return prepareCallable(sql, connection -> connection.prepareCall(sql));
    }

    @Override
    default String nativeSQL(String sql) throws SQLException {
        return call(connection -> connection.nativeSQL(sql));
    }

    @Override
    default boolean getAutoCommit() throws SQLException {
        return delegate().getAutoCommit();
    }

    @Override
    default boolean isClosed() throws SQLException {
        return delegate().isClosed();
    }

    @Override
    default void setReadOnly(boolean readOnly) throws SQLException {
        run(connection -> connection.setReadOnly(readOnly));
    }

    @Override
    default boolean isReadOnly() throws SQLException {
        return call(Connection::isReadOnly);
    }

    @Override
    default @Nullable String getCatalog() throws SQLException {
        return call(Connection::getCatalog);
    }

    @Override
    default void setTransactionIsolation(int level) throws SQLException {
        run(connection -> connection.setTransactionIsolation(level));
    }

    @Override
    default int getTransactionIsolation() throws SQLException {
        return call(Connection::getTransactionIsolation);
    }

    @Override
    default @Nullable SQLWarning getWarnings() throws SQLException {
        return call(Connection::getWarnings);
    }

    @Override
    default void clearWarnings() throws SQLException {
        delegate().clearWarnings();
    }

    @Override
    default Statement createStatement(int type, int concurrency) throws SQLException {
        return create(connection -> connection.createStatement(type, concurrency));
    }

    @Override
    default PreparedStatement prepareStatement(String sql, int type, int concurrency) throws SQLException {
        return prepare(sql, connection -> connection.prepareStatement(sql, type, concurrency));
    }

    @Override
    default CallableStatement prepareCall(String sql, int type, int concurrency) throws SQLException {
        return prepareCallable(sql, connection -> connection.prepareCall(sql, type, concurrency));
    }

    @Override
    default Map<String, Class<?>> getTypeMap() throws SQLException {
        return call(Connection::getTypeMap);
    }

    @Override
    default void setTypeMap(Map<String, Class<?>> map) throws SQLException {
        run(connection -> connection.setTypeMap(map));
    }

    @Override
    default void setHoldability(int holdability) throws SQLException {
        run(connection -> connection.setHoldability(holdability));
    }

    @Override
    default int getHoldability() throws SQLException {
        return call(Connection::getHoldability);
    }

    @Override
    default Savepoint setSavepoint() throws SQLException {
        return call(Connection::setSavepoint);
    }

    @Override
    default Savepoint setSavepoint(String name) throws SQLException {
        return call(connection -> connection.setSavepoint(name));
    }

    @Override
    default void releaseSavepoint(Savepoint savepoint) throws SQLException {
        run(connection -> connection.releaseSavepoint(savepoint));
    }

    @Override
    default Statement createStatement(int type, int concurrency, int holdability) throws SQLException {
        return create(connection -> connection.createStatement(type, concurrency, holdability));
    }

    @Override
    default PreparedStatement prepareStatement(String sql, int type, int concurrency, int holdability)
            throws SQLException {
        return prepare(sql, connection -> connection.prepareStatement(sql, type, concurrency, holdability));
    }

    @Override
    default CallableStatement prepareCall(String sql, int type, int concurrency, int holdability) throws SQLException {
        return prepareCallable(sql, connection -> connection.prepareCall(sql, type, concurrency, holdability));
    }

    @Override
    default PreparedStatement prepareStatement(String sql, int keys) throws SQLException {
        return prepare(sql, connection -> connection.prepareStatement(sql, keys));
    }

    @Override
    default PreparedStatement prepareStatement(String sql, int[] columnIndexes) throws SQLException {
        return prepare(sql, connection -> connection.prepareStatement(sql, columnIndexes));
    }

    @Override
    default PreparedStatement prepareStatement(String sql, String[] columnNames) throws SQLException {
        return prepare(sql, connection -> connection.prepareStatement(sql, columnNames));
    }

    @Override
    default Clob createClob() throws SQLException {
        return call(Connection::createClob);
    }

    @Override
    default Blob createBlob() throws SQLException {
        return call(Connection::createBlob);
    }

    @Override
    default NClob createNClob() throws SQLException {
        return call(Connection::createNClob);
    }

    @Override
    default SQLXML createSQLXML() throws SQLException {
        return call(Connection::createSQLXML);
    }

    @Override
    default boolean isValid(int timeout) throws SQLException {
        return call(connection -> connection.isValid(timeout));
    }

    @Override
    default @Nullable String getClientInfo(String name) throws SQLException {
        return call(connection -> connection.getClientInfo(name));
    }

    @Override
    default Properties getClientInfo() throws SQLException {
        return call(Connection::getClientInfo);
    }

    @Override
    default Array createArrayOf(String typeName, Object[] elements) throws SQLException {
        return call(connection -> connection.createArrayOf(typeName, elements));
    }

    @Override
    default Struct createStruct(String typeName, Object[] attributes) throws SQLException {
        return call(connection -> connection.createStruct(typeName, attributes));
    }

    @Override
    default @Nullable String getSchema() throws SQLException {
        return call(Connection::getSchema);
    }

    @Override
    default void setNetworkTimeout(Executor executor, int milliseconds) throws SQLException {
        run(connection -> connection.setNetworkTimeout(executor, milliseconds));
    }

    @Override
    default int getNetworkTimeout() throws SQLException {
        return call(Connection::getNetworkTimeout);
    }

    @Override
    default void beginRequest() throws SQLException {
        run(Connection::beginRequest);
    }

    @Override
    default void endRequest() throws SQLException {
        run(Connection::endRequest);
    }

    @Override
    default boolean setShardingKeyIfValid(ShardingKey shardingKey, ShardingKey superShardingKey, int timeout)
            throws SQLException {
        return call(connection -> connection.setShardingKeyIfValid(shardingKey, superShardingKey, timeout));
    }

    @Override
    default boolean setShardingKeyIfValid(ShardingKey shardingKey, int timeout) throws SQLException {
        return call(connection -> connection.setShardingKeyIfValid(shardingKey, timeout));
    }

    @Override
    default void setShardingKey(ShardingKey shardingKey, ShardingKey superShardingKey) throws SQLException {
        run(connection -> connection.setShardingKey(shardingKey, superShardingKey));
    }

    @Override
    default void setShardingKey(ShardingKey shardingKey) throws SQLException {
        run(connection -> connection.setShardingKey(shardingKey));
    }
}
