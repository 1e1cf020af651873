package dev.coppice.autoconfigure.jdbc;

import dev.coppice.CheckedFunction;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * The handler behind a connection and what it hands out. In a tree, no interrupt reaches the driver through it: one
 * would close the socket or the database file, and leave the query running on the server.
 */
abstract class Guarded<T> implements InvocationHandler {

    static final boolean SPRING_JDBC = ClassUtils.isPresent(
            "org.springframework.jdbc.datasource.ConnectionProxy", Guarded.class.getClassLoader());

    final T target;
    private @Nullable Object proxy;

    Guarded(T target) {
        this.target = target;
    }

    final Object proxy() {
        if (proxy == null) {
            proxy = DriverCall.proxy(target, this);
        }
        return proxy;
    }

    static boolean isGuarded(Object object) {
        return object instanceof Proxy && Proxy.getInvocationHandler(object) instanceof Guarded<?>;
    }

    /** A driver or a pool knows only its own objects. */
    static void unwrapAll(@Nullable Object[] arguments) {
        for (int i = 0; i < arguments.length; i++) {
            if (arguments[i] instanceof Proxy each && Proxy.getInvocationHandler(each) instanceof Guarded<?> guarded) {
                arguments[i] = guarded.target;
            }
        }
    }

    static @Nullable Cancellation cancellationOf(@Nullable Caller caller) {
        return caller == null ? null : caller.cancellation();
    }

    /** Notes that a failure is about to tell the caller of its cancellation, if it is cancelled. */
    static void notice(Caller caller) {
        if (caller.cancellation() instanceof Cancellation cancellation) {
            cancellation.notice();
        }
    }

    /** Gives {@code body} the caller, if that is in a tree, and holds its interrupts back meanwhile. */
    static @Nullable Object uninterrupted(CheckedFunction<@Nullable Caller, @Nullable Object, Throwable> body)
            throws Throwable {
        Caller caller = Caller.current();
        try (Caller.Deferral _ = caller == null ? null : caller.deferInterrupts()) {
            return body.apply(caller);
        }
    }

    @Override
    public final @Nullable Object invoke(Object self, Method method, @Nullable Object @Nullable [] arguments)
            throws Throwable {
        if (arguments != null) {
            unwrapAll(arguments);
        }
        DriverCall call = new DriverCall(target, method, arguments);
        return call.isOfObject() ? call.proceed() : uninterrupted(caller -> handle(call, caller));
    }

    /** Makes the call for {@code caller}, which is null outside the trees. */
    abstract @Nullable Object handle(DriverCall call, @Nullable Caller caller) throws Throwable;
}
