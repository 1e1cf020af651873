package dev.coppice.autoconfigure.jdbc.guard;

import dev.coppice.spi.Caller;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.NativeDetector;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Keeps a cast to a driver's or a wrapper's own interface working, where the guarded object has one. Hikari's objects
 * have none, and so go without this proxy.
 *
 * @param guard gets the methods of JDBC
 * @param target gets the others
 */
record DriverInterfaces(Object guard, Object target) implements InvocationHandler {

    private static final ClassValue<List<Class<?>>> OWN = new ClassValue<>() {
        @Override
        protected List<Class<?>> computeValue(Class<?> type) {
            return NativeDetector.inNativeImage() ? List.of()
                    : ClassUtils.getAllInterfacesForClassAsSet(type).stream().filter(DriverInterfaces::isOwn).toList();
        }
    };

    /** Returns {@code guard}, or a proxy of it that also has the interfaces of {@code target}. */
    static <T> T keep(Class<T> type, T guard, Object target) {
        List<Class<?>> own = OWN.get(target.getClass());
        if (own.isEmpty()) {
            return guard;
        }
        // JDBC's comes first, so that a method which both declare arrives as that one's.
        Class<?>[] types = Stream.concat(Stream.of(type), own.stream()).toArray(Class<?>[]::new);
        return type.cast(
                Proxy.newProxyInstance(target.getClass().getClassLoader(), types, new DriverInterfaces(guard, target)));
    }

    /** Returns the guard behind such a proxy, or else {@code object} itself. */
    static @Nullable Object guardOf(@Nullable Object object) {
        return object instanceof Proxy && Proxy.getInvocationHandler(object) instanceof DriverInterfaces handler
                ? handler.guard : object;
    }

    private static boolean isOwn(Class<?> type) {
        return !type.getName().startsWith("java.") && !type.getName().startsWith("dev.coppice.autoconfigure.jdbc.")
                && Modifier.isPublic(type.getModifiers()) && !type.isSealed()
                && type.getModule().isExported(type.getPackageName());
    }

    @Override
    public @Nullable Object invoke(Object self, Method method, @Nullable Object @Nullable [] arguments)
            throws Throwable {
        @Nullable Object[] given = arguments == null ? new Object[0] : arguments;
        if (ReflectionUtils.isEqualsMethod(method)) {
            return guard.equals(guardOf(given[0]));
        }
        if (method.getDeclaringClass().isInstance(guard)) {
            return AopUtils.invokeJoinpointUsingReflection(guard, method, given);
        }
        if (guard instanceof GuardedConnection connection && method.getReturnType() != Connection.class) {
            connection.expose();
        }
        Caller caller = Caller.current();
        try (Caller.Deferral _ = caller == null ? null : caller.deferInterrupts()) {
            return AopUtils.invokeJoinpointUsingReflection(target, method, given);
        }
    }
}
