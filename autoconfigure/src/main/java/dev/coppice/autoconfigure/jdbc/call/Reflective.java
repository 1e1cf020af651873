package dev.coppice.autoconfigure.jdbc.call;

import dev.coppice.Body;
import java.lang.reflect.Method;
import java.lang.reflect.UndeclaredThrowableException;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;

/** Makes a proxy's call of its target into one that throws what JDBC does. */
public final class Reflective {

    private Reflective() {}

    public static @Nullable Object invoke(Object target, Method method, @Nullable Object @Nullable [] arguments)
            throws SQLException {
        return proceed(() -> AopUtils.invokeJoinpointUsingReflection(
                target, method, arguments == null ? new Object[0] : arguments));
    }

    public static @Nullable Object proceed(Body<@Nullable Object, Throwable> call) throws SQLException {
        try {
            return call.call();
        } catch (SQLException | RuntimeException | Error declared) {
            throw declared;
        } catch (Throwable other) {
            throw new UndeclaredThrowableException(other);
        }
    }
}
