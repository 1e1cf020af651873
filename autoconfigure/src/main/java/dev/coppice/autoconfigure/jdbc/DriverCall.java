package dev.coppice.autoconfigure.jdbc;

import dev.coppice.CheckedFunction;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.sql.Array;
import java.sql.Blob;
import java.sql.CallableStatement;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.NClob;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLXML;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NativeDetector;
import org.springframework.util.ClassUtils;

/** One call of the driver, through a proxy. */
final class DriverCall {

    /** The types that are guarded, each before those that it extends. */
    static final List<Class<?>> JDBC_TYPES = List.of(
            Connection.class, CallableStatement.class, PreparedStatement.class, Statement.class, ResultSet.class,
            DatabaseMetaData.class, NClob.class, Clob.class, Blob.class, SQLXML.class, Array.class);

    private static final ClassValue<Class<?>[]> INTERFACES = new ClassValue<>() {
        @Override
        protected Class<?>[] computeValue(Class<?> type) {
            return interfacesOf(type);
        }
    };

    private final Object target;
    private final Method method;
    private final @Nullable Object @Nullable [] arguments;

    DriverCall(Object target, Method method, @Nullable Object @Nullable [] arguments) {
        this.target = target;
        this.method = method;
        this.arguments = arguments;
    }

    /** The driver's and the pool's own interfaces stay, so that casts keep working. A native image must list them. */
    static Class<?>[] interfacesOf(Class<?> type) {
        Stream<Class<?>> kept = NativeDetector.inNativeImage()
                ? JDBC_TYPES.stream().filter(each -> each.isAssignableFrom(type)).limit(1)
                : ClassUtils.getAllInterfacesForClassAsSet(type).stream().filter(DriverCall::canImplement);
        return kept.toArray(Class<?>[]::new);
    }

    private static boolean canImplement(Class<?> type) {
        return Modifier.isPublic(type.getModifiers()) && !type.isSealed()
                && type.getModule().isExported(type.getPackageName());
    }

    static Object proxy(Object target, InvocationHandler handler) {
        return Proxy.newProxyInstance(target.getClass().getClassLoader(), INTERFACES.get(target.getClass()), handler);
    }

    static Object intercept(Object target, CheckedFunction<DriverCall, @Nullable Object, Throwable> handler) {
        return proxy(target, (self, method, arguments) -> method.getName().equals("equals")
                ? self == arguments[0] : handler.apply(new DriverCall(target, method, arguments)));
    }

    String name() {
        return method.getName();
    }

    boolean isOfObject() {
        return method.getDeclaringClass() == Object.class;
    }

    @Nullable Object firstArgument() {
        return arguments == null ? null : arguments[0];
    }

    /** If this sets a statement's parameter, adds that to {@code parameters}, which it makes if need be. */
    @Nullable Map<Object, @Nullable Object> addParameterTo(@Nullable Map<Object, @Nullable Object> parameters) {
        if (arguments == null || arguments.length < 2 || arguments[0] == null) {
            return parameters;
        }
        Map<Object, @Nullable Object> all = parameters == null ? new HashMap<>() : parameters;
        all.put(arguments[0], arguments[1]);
        return all;
    }

    /** The type that the caller expects back, which {@code unwrap} and {@code getObject} take as an argument. */
    Class<?> resultType() {
        return method.getReturnType() == Object.class && arguments != null
                && arguments[arguments.length - 1] instanceof Class<?> asked ? asked : method.getReturnType();
    }

    @Nullable Object proceed() throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException thrown) {
            throw thrown.getTargetException();
        }
    }
}
