package dev.coppice.autoconfigure.jdbc;

import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.Strand;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * The handler behind a connection, statement, result set or metadata object. In a tree, no interrupt reaches the driver
 * through it: one would close the socket or the database file, and leave the query running on the server.
 */
abstract class Guarded<T> implements InvocationHandler {

    /** The driver's and the pool's own interfaces stay, so that casts to them keep working. */
    private static final ClassValue<Class<?>[]> INTERFACES = new ClassValue<>() {
        @Override
        protected Class<?>[] computeValue(Class<?> type) {
            return ClassUtils.getAllInterfacesForClassAsSet(type).stream()
                    .filter(each -> Modifier.isPublic(each.getModifiers()) && !each.isSealed()
                            && each.getModule().isExported(each.getPackageName()))
                    .toArray(Class<?>[]::new);
        }
    };

    final T target;
    private @Nullable Object proxy;

    Guarded(T target) {
        this.target = target;
    }

    final Object proxy() {
        if (proxy == null) {
            Class<?> type = target.getClass();
            proxy = Proxy.newProxyInstance(type.getClassLoader(), INTERFACES.get(type), this);
        }
        return proxy;
    }

    static boolean isGuarded(Object object) {
        return object instanceof Proxy && Proxy.getInvocationHandler(object) instanceof Guarded<?>;
    }

    static void unwrapAll(@Nullable Object[] arguments) {
        for (int i = 0; i < arguments.length; i++) {
            if (arguments[i] instanceof Proxy each && Proxy.getInvocationHandler(each) instanceof Guarded<?> guarded) {
                arguments[i] = guarded.target;
            }
        }
    }

    @Override
    public final @Nullable Object invoke(Object self, Method method, @Nullable Object @Nullable [] arguments)
            throws Throwable {
        if (arguments != null && method.getName().equals("equals")) {
            unwrapAll(arguments);
        }
        Node node = Strand.currentNode();
        if (node == null) {
            return handle(new Call(target, method, arguments), null);
        }
        Strand strand = Strand.current();
        strand.holdInterrupts();
        try {
            return handle(new Call(target, method, arguments), node);
        } finally {
            strand.allowInterrupts();
        }
    }

    /** Makes the call for a caller that is in {@code node}, or in no tree. */
    abstract @Nullable Object handle(Call call, @Nullable Node node) throws Throwable;

    /** One call of the driver. */
    static final class Call {
        private final Object target;
        private final Method method;
        private final @Nullable Object @Nullable [] arguments;

        Call(Object target, Method method, @Nullable Object @Nullable [] arguments) {
            this.target = target;
            this.method = method;
            this.arguments = arguments;
        }

        String name() {
            return method.getName();
        }

        @Nullable Object firstArgument() {
            return arguments == null ? null : arguments[0];
        }

        /** Whether the caller asks for the driver's own object, which it must get as it is. */
        boolean wantsRawResult() {
            return name().equals("unwrap") || !method.getReturnType().isInterface();
        }

        @Nullable Object proceed() throws Throwable {
            try {
                return method.invoke(target, arguments);
            } catch (InvocationTargetException thrown) {
                throw thrown.getTargetException();
            }
        }
    }
}
