package dev.coppice.autoconfigure.resilience4j;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.settings.ConditionalOnIntegration;
import dev.coppice.autoconfigure.support.Runtimes;
import dev.coppice.spi.EndpointSection;
import dev.coppice.spi.InvalidSettingException;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadRegistry;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import io.github.resilience4j.core.Registry;
import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.ratelimiter.RateLimiterRegistry;
import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryRegistry;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;

/**
 * Lets a limit name a retry, a circuit breaker and a rate limiter, keeps cancellations from opening breakers, and shows
 * breakers and bulkheads.
 */
@AutoConfiguration
@ConditionalOnIntegration("resilience4j")
public final class CoppiceResilience4jAutoConfiguration {

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({Retry.class, CircuitBreaker.class, RateLimiter.class, Bulkhead.class})
    @ImportRuntimeHints(Present.Hints.class)
    static class Present {

        @Bean
        static RegistryPostProcessor coppiceResilience4jPostProcessor() {
            return new RegistryPostProcessor();
        }

        @Bean
        LimitDecorators coppiceLimitGuards(
                ObjectProvider<RetryRegistry> retries,
                ObjectProvider<CircuitBreakerRegistry> breakers,
                ObjectProvider<RateLimiterRegistry> rateLimiters) {
            return (limit, settings) -> new ResilienceDecorator(
                    find(retries, limit, "retry", settings.retry()),
                    find(breakers, limit, "circuit-breaker", settings.circuitBreaker()),
                    find(rateLimiters, limit, "rate-limiter", settings.rateLimiter()));
        }

        private static <E> @Nullable E find(
                ObjectProvider<? extends Registry<E, ?>> registries, String limit, String kind,
                @Nullable String name) {
            if (name == null || name.isEmpty()) {
                return null;
            }
            return registries.stream().flatMap(registry -> registry.find(name).stream()).findFirst()
                    .orElseThrow(() -> new InvalidSettingException(
                            "coppice.limits." + limit + "." + kind + " names '" + name + "', which does not exist.",
                            "Configure resilience4j." + kind.replace("-", "") + ".instances." + name + "."));
        }

        @Bean
        EndpointSection coppiceCircuitBreakerDetails(ObjectProvider<CircuitBreakerRegistry> registries) {
            return new EndpointSection("circuitBreakers", () -> {
                Map<String, Object> all = new TreeMap<>();
                registries.forEach(registry -> registry.getAllCircuitBreakers()
                        .forEach(breaker -> all.put(breaker.getName(), BreakerState.of(breaker))));
                return all;
            });
        }

        @Bean
        SmartInitializingSingleton coppiceBreakerFindings(
                ObjectProvider<TaskRuntime> runtimes, ObjectProvider<CircuitBreakerRegistry> registries) {
            return () -> Runtimes.forEach(runtimes, runtime -> {
                List<CircuitBreakerRegistry> all = registries.stream().toList();
                runtime.addFindings(() -> BreakerFindings.of(all));
            });
        }

        @Bean
        EndpointSection coppiceBulkheadDetails(ObjectProvider<BulkheadRegistry> registries) {
            return new EndpointSection("bulkheads", () -> {
                Map<String, Object> all = new TreeMap<>();
                registries.forEach(registry -> registry.getAllBulkheads()
                        .forEach(bulkhead -> all.put(bulkhead.getName(), BulkheadState.of(bulkhead.getMetrics()))));
                return all;
            });
        }

        static final class Hints implements RuntimeHintsRegistrar {
            @Override
            public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
                for (Class<?> type : List.of(CircuitBreakerRegistry.class, RetryRegistry.class)) {
                    hints.proxies().registerJdkProxy(type);
                    hints.reflection().registerType(type, MemberCategory.INVOKE_PUBLIC_METHODS);
                }
                new BindingReflectionHintsRegistrar()
                        .registerReflectionHints(hints.reflection(), BreakerState.class, BulkheadState.class);
            }
        }
    }

    /** Nested configurations are read first, so this applies only without the library. */
    @Bean
    @ConditionalOnMissingBean
    LimitDecorators coppiceMissingLimitGuards() {
        return (limit, _) -> {
            throw new InvalidSettingException(
                    "coppice.limits." + limit + " names a Resilience4j instance, but that library is missing.",
                    "Add io.github.resilience4j:resilience4j-spring-boot4.");
        };
    }

    record BreakerState(String state, @Nullable Float failureRate, long refused) {

        static BreakerState of(CircuitBreaker breaker) {
            CircuitBreaker.Metrics metrics = breaker.getMetrics();
            float rate = metrics.getFailureRate();
            return new BreakerState(
                    breaker.getState().name(), rate < 0 ? null : rate, metrics.getNumberOfNotPermittedCalls());
        }
    }

    record BulkheadState(int permits, int inUse) {

        static BulkheadState of(Bulkhead.Metrics metrics) {
            int permits = metrics.getMaxAllowedConcurrentCalls();
            return new BulkheadState(permits, permits - metrics.getAvailableConcurrentCalls());
        }
    }
}
