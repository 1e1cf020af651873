package dev.coppice.autoconfigure.resilience4j;

import dev.coppice.Body;
import dev.coppice.internal.tree.Mark;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.ScopeNode;
import dev.coppice.internal.tree.Strand;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryRegistry;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;

/** A breaker and a retry that differ from the originals only for a caller that is cancelled. */
final class Views {

    static final List<Class<?>> PROXIED = List.of(
            CircuitBreakerRegistry.class, CircuitBreaker.class, RetryRegistry.class, Retry.class, Retry.Context.class);

    private Views() {}

    /** A call that the caller gave up for reasons of its own says nothing about the downstream. */
    static CircuitBreaker of(CircuitBreaker breaker) {
        return proxy(CircuitBreaker.class, breaker, (method, _, original) -> {
            if (method.equals("onError") && Strand.currentNode() instanceof Node node
                    && node.mark() instanceof Mark mark && !blamesDownstream(mark)) {
                breaker.releasePermission();
                return null;
            }
            return original.call();
        });
    }

    /** Somebody else's interrupt counts, as it does without Coppice. */
    private static boolean blamesDownstream(Mark mark) {
        return switch (mark.cause()) {
            case DEADLINE -> !(mark.origin() instanceof ScopeNode scope && scope.isHurried());
            case INTERRUPTED -> true;
            case REQUESTED, SIBLING_FAILED, SHUTDOWN -> false;
        };
    }

    /** During the grace no interrupt would end the back-off, and the next attempt would be made for nobody. */
    static Retry of(Retry retry) {
        return proxy(Retry.class, retry, (method, _, original) -> {
            Object result = original.call();
            return method.equals("context") && result instanceof Retry.Context<?> attempts ? of(attempts) : result;
        });
    }

    private static Object of(Retry.Context<?> attempts) {
        return proxy(Retry.Context.class, attempts, (method, arguments, original) -> {
            if (method.endsWith("Error") && arguments[0] instanceof Exception failure
                    && Strand.currentNode() instanceof Node node && node.isCancelled()) {
                throw failure;
            }
            return original.call();
        });
    }

    static boolean isView(Object object) {
        return object instanceof Proxy && Proxy.getInvocationHandler(object) instanceof Handler;
    }

    static <T> T proxy(Class<T> type, T target, Interceptor interceptor) {
        return type.cast(
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, new Handler(target, interceptor)));
    }

    interface Interceptor {
        @Nullable Object intercept(String method, Object[] arguments, Body<@Nullable Object, Throwable> original)
                throws Throwable;
    }

    /** The decorating methods are default ones, which run on the view, so that what they report comes through it. */
    private record Handler(Object target, Interceptor interceptor) implements InvocationHandler {
        @Override
        public @Nullable Object invoke(Object self, Method method, Object @Nullable [] given) throws Throwable {
            Object[] arguments = given == null ? new Object[0] : given;
            String name = method.getName();
            if (name.equals("equals")) {
                return self == arguments[0];
            }
            if (method.isDefault() && (name.startsWith("decorate") || name.startsWith("execute"))) {
                return InvocationHandler.invokeDefault(self, method, arguments);
            }
            return interceptor.intercept(name, arguments,
                    () -> AopUtils.invokeJoinpointUsingReflection(target, method, arguments));
        }
    }
}
