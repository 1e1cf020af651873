package dev.coppice.autoconfigure.jdbc.guard;

import dev.coppice.autoconfigure.jdbc.delegate.NamedSetters;
import dev.coppice.autoconfigure.jdbc.delegate.OutParameters;
import java.sql.CallableStatement;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A callable statement, whose output parameters may be cursors. */
public final class GuardedCallableStatement extends GuardedPreparedStatement implements NamedSetters, OutParameters {

    GuardedCallableStatement(GuardedConnection connection, CallableStatement delegate, String sql) {
        super(connection, delegate, sql);
    }

    @Override
    public CallableStatement delegate() {
        return (CallableStatement) super.delegate();
    }

    @Override
    public @Nullable Object getObject(int index) throws SQLException {
        return guardValue(delegate().getObject(index), Object.class);
    }

    @Override
    public @Nullable Object getObject(int index, Map<String, Class<?>> types) throws SQLException {
        return guardValue(delegate().getObject(index, types), Object.class);
    }

    @Override
    public <T> @Nullable T getObject(int index, Class<T> type) throws SQLException {
        return guardValue(delegate().getObject(index, type), type);
    }

    @Override
    public @Nullable Object getObject(String name) throws SQLException {
        return guardValue(delegate().getObject(name), Object.class);
    }

    @Override
    public @Nullable Object getObject(String name, Map<String, Class<?>> types) throws SQLException {
        return guardValue(delegate().getObject(name, types), Object.class);
    }

    @Override
    public <T> @Nullable T getObject(String name, Class<T> type) throws SQLException {
        return guardValue(delegate().getObject(name, type), type);
    }
}
