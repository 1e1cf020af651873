package dev.coppice.autoconfigure.jdbc.guard;

import static java.util.Objects.requireNonNull;

import dev.coppice.autoconfigure.jdbc.call.CallKind;
import dev.coppice.autoconfigure.jdbc.call.JdbcTimeouts;
import dev.coppice.autoconfigure.jdbc.call.Reflective;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Any of the many methods of {@link DatabaseMetaData} may run a query, and none is hot. So one handler serves all. */
record GuardedMetaData(DatabaseMetaData delegate, GuardedConnection connection) implements InvocationHandler {

    static DatabaseMetaData of(DatabaseMetaData delegate, GuardedConnection connection) {
        Object guard = Proxy.newProxyInstance(GuardedMetaData.class.getClassLoader(),
                new Class<?>[] {DatabaseMetaData.class}, new GuardedMetaData(delegate, connection));
        return DriverInterfaces.keep(DatabaseMetaData.class, (DatabaseMetaData) guard, delegate);
    }

    @Override
    public @Nullable Object invoke(Object self, Method method, @Nullable Object @Nullable [] arguments)
            throws SQLException {
        if (ReflectionUtils.isEqualsMethod(method)) {
            return self == requireNonNull(arguments)[0];
        }
        if (method.getReturnType() == Connection.class) {
            return connection.front();
        }
        Caller caller = Caller.current();
        Cancellation madeUnder = JdbcTimeouts.cancellationOf(caller);
        boolean queries = method.getReturnType() == ResultSet.class;
        Object result = connection.<DatabaseMetaData, @Nullable Object>watch(
                caller, queries ? CallKind.DESCRIBE : CallKind.OPEN_OR_CLOSE, queries, null, madeUnder, delegate,
                target -> Reflective.invoke(target, method, arguments));
        return result instanceof ResultSet rows ? GuardedResultSet.ofMetaData(rows, connection, madeUnder) : result;
    }
}
