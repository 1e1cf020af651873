package dev.coppice.autoconfigure.jdbc;

import dev.coppice.CheckedFunction;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.tree.Mark;
import dev.coppice.internal.tree.Node;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/**
 * The handler behind a connection and what it hands out. In a tree, no interrupt reaches the driver through it: one
 * would close the socket or the database file, and leave the query running on the server.
 */
abstract class Guarded<T> implements InvocationHandler {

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

    static @Nullable Mark markOf(@Nullable Node node) {
        return node == null ? null : node.mark();
    }

    /** Gives {@code body} the caller's node, if it is in a tree, and holds that node's interrupts back meanwhile. */
    static @Nullable Object uninterrupted(CheckedFunction<@Nullable Node, @Nullable Object, Throwable> body)
            throws Throwable {
        Node node = Node.current();
        if (node == null) {
            return body.apply(null);
        }
        ThreadState thread = ThreadState.current();
        thread.holdInterrupts();
        try {
            return body.apply(node);
        } finally {
            thread.allowInterrupts();
        }
    }

    @Override
    public final @Nullable Object invoke(Object self, Method method, @Nullable Object @Nullable [] arguments)
            throws Throwable {
        if (arguments != null) {
            unwrapAll(arguments);
        }
        DriverCall call = new DriverCall(target, method, arguments);
        return call.isOfObject() ? call.proceed() : uninterrupted(node -> handle(call, node));
    }

    /** Makes the call for a caller that is in {@code node}, or in no tree. */
    abstract @Nullable Object handle(DriverCall call, @Nullable Node node) throws Throwable;
}
