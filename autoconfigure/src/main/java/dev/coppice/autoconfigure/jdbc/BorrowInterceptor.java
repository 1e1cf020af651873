package dev.coppice.autoconfigure.jdbc;

import java.sql.Connection;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** Intercepts {@code getConnection}: makes the wait for the pool cancellable, and guards what it hands out. */
record BorrowInterceptor(JdbcTimeouts timeouts) implements MethodInterceptor {

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        if (call.getMethod().getReturnType() != Connection.class) {
            Guarded.unwrapAll(call.getArguments()); // As in evictConnection.
            return call.proceed();
        }
        Object borrowed = Guarded.uninterrupted(caller -> caller == null
                ? call.proceed()
                : PoolWait.around(caller, timeouts, timeouts.admit(caller, Long.MAX_VALUE), call::proceed));
        if (borrowed instanceof Connection connection && !Guarded.isGuarded(connection)) {
            return new GuardedConnection(connection, timeouts).proxy();
        }
        return borrowed;
    }
}
