package dev.coppice.autoconfigure;

import dev.coppice.ContextPropagator;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.settings.Settings;
import dev.coppice.internal.Engine;
import dev.coppice.internal.EngineBuilder;
import dev.coppice.internal.RuntimeSettings;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.scheduler.Scheduler;
import dev.coppice.internal.scheduler.SchedulerUnavailableException;
import dev.coppice.internal.util.Log;
import dev.coppice.spi.Extensions;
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
import org.slf4j.MDC;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Builds the runtime that the properties describe. */
public final class RuntimeFactory {

    private static final org.apache.commons.logging.Log LOGGER = LogFactory.getLog("dev.coppice");

    private RuntimeFactory() {}

    static TaskRuntime create(
            Settings settings,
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
        Map<String, LimitDecorator> decoratorsByLimit = decorators(settings, decorators);
        EngineBuilder builder = describe(settings);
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
        settings.fleetPermits().forEach((name, total) -> engine.extensions().share(name).set(joinsAFleet ? 1 : total));
        LOGGER.info(describe(engine.context().scheduler()));
        return engine;
    }

    private static String describe(Scheduler scheduler) {
        return "Coppice runs on the " + scheduler.type().name().toLowerCase(Locale.ROOT) + " scheduler, because "
                + scheduler.reason() + "."
                + (scheduler.takesRequests() ? " It also carries requests that are on virtual threads." : "");
    }

    /** Whether its scheduler is meant to carry the whole service. */
    public static boolean takesRequests(TaskRuntime runtime) {
        return runtime.extensions() instanceof Extensions extensions && extensions.scheduler().takesRequests();
    }

    private static Engine build(EngineBuilder builder) {
        try {
            return builder.build();
        } catch (SchedulerUnavailableException unavailable) {
            throw new InvalidSettingException(unavailable.problem(), SchedulerUnavailableException.REMEDY);
        }
    }

    private static EngineBuilder describe(Settings settings) {
        EngineBuilder builder = new EngineBuilder();
        Setting.ofTheRuntime().forEach(setting -> copy(setting, settings, builder));
        Map<String, Integer> totals = settings.fleetPermits();
        settings.limits().forEach((name, limit) -> {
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

    private static <T extends Comparable<T>> void copy(Setting<T> setting, Settings from, EngineBuilder to) {
        from.find(setting).ifPresent(value -> to.set(setting, value));
    }

    private static Map<String, LimitDecorator> decorators(Settings settings, ObjectProvider<LimitDecorators> provider) {
        Map<String, LimitDecorator> decorators = new HashMap<>();
        settings.limits().forEach((name, limit) -> {
            if (Stream.of(limit.retry(), limit.circuitBreaker(), limit.rateLimiter()).anyMatch(StringUtils::hasText)) {
                provider.ifAvailable(source -> decorators.put(name, source.decoratorFor(name, limit)));
            }
        });
        return decorators;
    }
}
