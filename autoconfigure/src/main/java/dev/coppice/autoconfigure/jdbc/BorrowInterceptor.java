package dev.coppice.autoconfigure.jdbc;

import dev.coppice.autoconfigure.jdbc.call.JdbcTimeouts;
import dev.coppice.autoconfigure.jdbc.call.Reflective;
import dev.coppice.autoconfigure.jdbc.delegate.SqlFunction;
import dev.coppice.autoconfigure.jdbc.guard.GuardedConnection;
import dev.coppice.autoconfigure.jdbc.pool.Loan;
import dev.coppice.autoconfigure.jdbc.pool.Pool;
import dev.coppice.internal.util.CancelPoint;
import dev.coppice.spi.Caller;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.BooleanSupplier;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.core.InfrastructureProxy;

/**
 * Intercepts a {@code DataSource} bean: makes the wait for a connection cancellable, and guards what it hands out.
 *
 * @param resource what Spring's transactions are to take the proxy for, or null if that is not for Coppice to say
 * @param isOnlyAdvice whether nothing else intercepts the calls, so that a borrow can go straight to the target
 */
record BorrowInterceptor(Pool pool, @Nullable Object resource, BooleanSupplier isOnlyAdvice)
        implements MethodInterceptor {

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        Method method = call.getMethod();
        if (method.getReturnType() == Connection.class) {
            boolean plain = method.getParameterCount() == 0 && method.getName().equals("getConnection");
            return borrow(plain && isOnlyAdvice.getAsBoolean()
                    ? Pool.PLAIN_BORROW : _ -> (Connection) Reflective.proceed(call::proceed));
        }
        if (resource != null && InfrastructureProxy.class.isAssignableFrom(method.getDeclaringClass())) {
            return resource;
        }
        @Nullable Object[] arguments = call.getArguments();
        GuardedConnection given = arguments.length == 1 ? GuardedConnection.behind(arguments[0]) : null;
        if (arguments.length == 1) {
            arguments[0] = given == null ? pool.adapt(arguments[0]) : given.delegate(); // A pool knows only its own.
        }
        Object result = call.proceed();
        pool.noteResult(result);
        if (given != null && method.getName().equals("evictConnection")) {
            given.noteReturned();
        }
        return result;
    }

    private @Nullable Connection borrow(SqlFunction<DataSource, @Nullable Connection> borrow) throws SQLException {
        CancelPoint point = CancelPoint.before(CancelPoint.Kind.CONNECTION, null);
        Caller caller = Caller.current();
        if (point.during()) {
            throw JdbcTimeouts.refusal("The wait for a connection was cancelled.", caller);
        }
        Loan loan;
        try (Caller.Deferral _ = caller == null ? null : caller.deferInterrupts()) {
            loan = pool.borrow(caller, borrow);
        }
        if (loan == null) {
            return null;
        }
        Connection connection = GuardedConnection.of(loan);
        try {
            JdbcTimeouts.refuseIfJustCut(caller);
        } catch (SQLException cut) {
            connection.close();
            throw cut;
        }
        if (point != CancelPoint.NONE && GuardedConnection.behind(connection) instanceof GuardedConnection guard) {
            point.acquired(connection, guard::isReturned);
            point.after();
        }
        return connection;
    }
}
