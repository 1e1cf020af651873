package dev.coppice.autoconfigure.jdbc;

import dev.coppice.Body;
import dev.coppice.spi.Caller;
import java.sql.Connection;
import java.sql.SQLException;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/**
 * Intercepts {@code getConnection}: makes the wait for the pool cancellable, and guards what it hands out.
 *
 * @param pool null unless the data source has a gate
 */
record BorrowInterceptor(JdbcTimeouts timeouts, @Nullable GatedPool pool) implements MethodInterceptor {

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        if (call.getMethod().getReturnType() != Connection.class) {
            Guarded.unwrapAll(call.getArguments()); // As in evictConnection.
            Object result = call.proceed();
            if (pool != null && call.getMethod().getName().equals("evictConnection")) {
                pool.takeBack(call.getArguments()[0]);
            }
            return result;
        }
        Object borrowed = Guarded.uninterrupted(caller -> pool == null
                ? ask(caller, call::proceed) : pool.borrow(caller, call, source -> ask(caller, source)));
        if (borrowed instanceof Connection connection && (pool != null || !Guarded.isGuarded(connection))) {
            return unlessJustCut((Connection) new GuardedConnection(connection, timeouts, pool).proxy());
        }
        return borrowed;
    }

    private static Connection unlessJustCut(Connection connection) throws SQLException {
        try {
            JdbcTimeouts.refuseIfJustCut(Caller.current());
            return connection;
        } catch (SQLException cut) {
            connection.close();
            throw cut;
        }
    }

    private @Nullable Object ask(@Nullable Caller caller, Body<@Nullable Object, Throwable> source) throws Throwable {
        return caller == null ? source.call() : PoolWait.around(
                caller, timeouts, timeouts.admit(caller, Long.MAX_VALUE), pool == null ? null : pool.name, source);
    }
}
