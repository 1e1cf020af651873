package dev.coppice.autoconfigure.resilience4j;

import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import io.github.resilience4j.circuitbreaker.internal.InMemoryCircuitBreakerRegistry;
import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryRegistry;
import io.github.resilience4j.retry.internal.InMemoryRetryRegistry;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;

/**
 * Makes the application's own breakers and retries aware of cancellation, wherever they are used. Their configurations
 * cannot be changed once they exist, so the registries hand out views of them.
 */
final class RegistryPostProcessor implements BeanPostProcessor {

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        return switch (bean) {
            case InMemoryCircuitBreakerRegistry breakers ->
                    handingOutViews(CircuitBreakerRegistry.class, breakers, CircuitBreaker.class, BreakerView::new);
            case InMemoryRetryRegistry retries ->
                    handingOutViews(RetryRegistry.class, retries, Retry.class, RetryView::new);
            default -> bean;
        };
    }

    private static <R, E> R handingOutViews(Class<R> type, R registry, Class<E> entry, UnaryOperator<E> viewOf) {
        Map<Object, Object> views = new ConcurrentHashMap<>();
        UnaryOperator<Object> view = found ->
                entry.isInstance(found) && !(found instanceof BreakerView || found instanceof RetryView)
                        ? views.computeIfAbsent(found, _ -> viewOf.apply(entry.cast(found))) : found;
        InvocationHandler handler = (self, method, arguments) -> {
            String name = method.getName();
            if (name.equals("equals")) {
                return self == arguments[0];
            }
            Object result = AopUtils.invokeJoinpointUsingReflection(registry, method, arguments);
            Object shown = switch (result) {
                case null -> null;
                case Optional<?> found -> found.map(view);
                case Set<?> all -> all.stream().map(view).collect(Collectors.toSet());
                default -> view.apply(result);
            };
            if ((name.equals("remove") || name.equals("replace")) && result instanceof Optional<?> gone) {
                gone.ifPresent(views::remove);
            }
            return shown;
        };
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
