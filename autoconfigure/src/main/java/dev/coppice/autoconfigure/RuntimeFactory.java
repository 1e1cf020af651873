package dev.coppice.autoconfigure;

import dev.coppice.ContextPropagator;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.httpclient.HttpOverload;
import dev.coppice.autoconfigure.resilience4j.LimitDecorators;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.internal.Engine;
import dev.coppice.internal.EngineBuilder;
import dev.coppice.internal.RuntimeSettings;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.scheduler.Scheduler;
import dev.coppice.internal.scheduler.SchedulerUnavailableException;
import dev.coppice.internal.util.Log;
import dev.coppice.spi.InvalidSettingException;
import dev.coppice.spi.LimitDecorator;
import dev.coppice.spi.Setting;
import dev.coppice.spring.TaskRuntimeCustomizer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Builds the runtime that the properties describe. */
final class RuntimeFactory {

    private static final org.apache.commons.logging.Log LOGGER = LogFactory.getLog("dev.coppice");

    private RuntimeFactory() {}

    static TaskRuntime create(
            CoppiceProperties properties,
            List<ContextPropagator> propagators,
            List<TaskRuntimeCustomizer> customizers,
            ObjectProvider<LimitDecorators> decorators,
            boolean joinsAFleet) {
        Log.use((level, message, cause) -> {
            if (level == System.Logger.Level.INFO) {
                LOGGER.info(message, cause);
            } else {
                LOGGER.warn(message, cause);
            }
        });
        Map<String, LimitDecorator> decoratorsByLimit = decorators(properties, decorators);
        EngineBuilder builder = describe(properties);
        propagators.forEach(builder::contextPropagator);
        if (ClassUtils.isPresent("org.slf4j.MDC", RuntimeFactory.class.getClassLoader())) {
            builder.traceId(() -> MDC.get("traceId"));
        }
        if (ClassUtils.isPresent("org.springframework.web.client.RestClient", RuntimeFactory.class.getClassLoader())) {
            builder.overloadSignal(HttpOverload::isSignal);
        }
        customizers.forEach(customizer -> customizer.customize(builder));
        Engine engine = build(builder);
        decoratorsByLimit.forEach(engine.extensions()::decorate);
        properties.fleetPermits()
                .forEach((name, total) -> engine.extensions().share(name).set(joinsAFleet ? 1 : total));
        LOGGER.info(describe(engine.context().scheduler()));
        return engine;
    }

    private static String describe(Scheduler scheduler) {
        return "Coppice runs on the " + scheduler.type().name().toLowerCase(Locale.ROOT) + " scheduler, because "
                + scheduler.reason() + "."
                + (scheduler.takesRequests() ? " It also carries requests that are on virtual threads." : "");
    }

    private static Engine build(EngineBuilder builder) {
        try {
            return builder.build();
        } catch (SchedulerUnavailableException unavailable) {
            throw new InvalidSettingException(unavailable.problem(), SchedulerUnavailableException.REMEDY);
        }
    }

    private static EngineBuilder describe(CoppiceProperties properties) {
        EngineBuilder builder = new EngineBuilder();
        set(builder, RuntimeSettings.SCHEDULER, properties.scheduler().type());
        set(builder, RuntimeSettings.WORKERS, properties.scheduler().workers());
        set(builder, RuntimeSettings.STALL_THRESHOLD, properties.scheduler().stallThreshold());
        set(builder, RuntimeSettings.MAX_SPARES, properties.scheduler().maxSpares());
        set(builder, RuntimeSettings.MAX_LIVE, properties.tasks().maxLive());
        set(builder, RuntimeSettings.GRACE, properties.tasks().grace());
        set(builder, RuntimeSettings.INTERRUPT_AGAIN_AFTER, properties.tasks().interruptAgainAfter());
        set(builder, RuntimeSettings.OVERRUN, properties.tasks().overrun());
        set(builder, RuntimeSettings.BLOCKING_THREADS, properties.blocking().maxThreads());
        set(builder, RuntimeSettings.BLOCKING_QUEUE, properties.blocking().queueCapacity());
        set(builder, RuntimeSettings.BLOCKING_WHEN_FULL, properties.blocking().whenFull());
        set(builder, RuntimeSettings.COMPUTE_THREADS, properties.compute().threads());
        set(builder, RuntimeSettings.COMPUTE_QUEUE, properties.compute().queueCapacity());
        set(builder, RuntimeSettings.COMPUTE_WHEN_FULL, properties.compute().whenFull());
        set(builder, RuntimeSettings.FINDING_WINDOW, properties.diagnostics().findingWindow());
        set(builder, RuntimeSettings.SLOW_THRESHOLD, properties.diagnostics().slowThreshold());
        Map<String, Integer> totals = properties.fleetPermits();
        properties.limits().forEach((name, limit) -> {
            Integer permits = limit.permits() != null ? limit.permits()
                    : limit.adapts() ? Integer.valueOf(RuntimeSettings.ADAPTIVE_CEILING)
                    : totals.containsKey(name) ? Integer.valueOf(PermitGate.MAX_PERMITS) : null;
            if (permits == null) {
                throw new InvalidSettingException("The limit '" + name + "' has no permits.",
                        "Set coppice.limits." + name + ".permits, or coppice.limits." + name + ".adaptive=true.");
            }
            builder.addLimit(name, permits, limit.maxWaiters(), limit.maxWait(), limit.adapts());
        });
        return builder;
    }

    private static <T extends Comparable<T>> void set(EngineBuilder builder, Setting<T> setting, @Nullable T value) {
        if (value != null) {
            builder.set(setting, value);
        }
    }

    /** Ahead-of-time processing has settled for good whether the replicas share their limits. */
    static void checkBuiltWithoutAFleet(CoppiceProperties properties) {
        if (!properties.fleetPermits().isEmpty()) {
            throw new InvalidSettingException("The limits " + properties.fleetPermits().keySet()
                    + " have fleet-permits, but none had when the application was processed ahead of time.",
                    "Give a limit fleet-permits in the build too, or set coppice.fleet.enabled=false.");
        }
    }

    private static Map<String, LimitDecorator> decorators(
            CoppiceProperties properties, ObjectProvider<LimitDecorators> provider) {
        Map<String, LimitDecorator> decorators = new HashMap<>();
        properties.limits().forEach((name, limit) -> {
            if (Stream.of(limit.retry(), limit.circuitBreaker(), limit.rateLimiter()).anyMatch(StringUtils::hasText)) {
                provider.ifAvailable(source -> decorators.put(name, source.decoratorFor(name, limit)));
            }
        });
        return decorators;
    }
}
