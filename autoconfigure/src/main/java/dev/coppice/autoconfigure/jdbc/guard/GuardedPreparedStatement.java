package dev.coppice.autoconfigure.jdbc.guard;

import dev.coppice.autoconfigure.jdbc.call.CallKind;
import dev.coppice.autoconfigure.jdbc.call.JdbcTimeouts;
import dev.coppice.autoconfigure.jdbc.delegate.IndexedSetters;
import dev.coppice.autoconfigure.jdbc.delegate.SqlConsumer;
import dev.coppice.autoconfigure.jdbc.delegate.SqlFunction;
import dev.coppice.spi.Caller;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A prepared statement. */
public sealed class GuardedPreparedStatement extends GuardedStatement implements IndexedSetters
        permits GuardedCallableStatement {

    GuardedPreparedStatement(GuardedConnection connection, PreparedStatement delegate, String sql) {
        super(connection, delegate, sql);
    }

    @Override
    public PreparedStatement delegate() {
        return (PreparedStatement) super.delegate();
    }

    @Override
    public final boolean execute() throws SQLException {
        return executePrepared(delegate(), PreparedStatement::execute);
    }

    @Override
    public final ResultSet executeQuery() throws SQLException {
        return guard(executePrepared(delegate(), PreparedStatement::executeQuery));
    }

    @Override
    public final int executeUpdate() throws SQLException {
        return executePrepared(delegate(), PreparedStatement::executeUpdate);
    }

    @Override
    public final long executeLargeUpdate() throws SQLException {
        return executePrepared(delegate(), PreparedStatement::executeLargeUpdate);
    }

    @Override
    public final void addBatch() throws SQLException {
        delegate().addBatch();
        noteBatched();
    }

    @Override
    public final @Nullable ResultSetMetaData getMetaData() throws SQLException {
        return this.<@Nullable ResultSetMetaData>describe(PreparedStatement::getMetaData);
    }

    @Override
    public final ParameterMetaData getParameterMetaData() throws SQLException {
        return describe(PreparedStatement::getParameterMetaData);
    }

    @Override
    public final void send(SqlConsumer<PreparedStatement> call) throws SQLException {
        this.<@Nullable Void>describe(call);
    }

    private <T extends @Nullable Object> T describe(SqlFunction<PreparedStatement, T> call) throws SQLException {
        Caller caller = Caller.current();
        return this.<PreparedStatement, T>watch(
                caller, CallKind.DESCRIBE, true, JdbcTimeouts.cancellationOf(caller), delegate(), call);
    }
}
