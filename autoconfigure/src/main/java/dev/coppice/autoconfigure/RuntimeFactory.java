package dev.coppice.autoconfigure;

import dev.coppice.ContextPropagator;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.internal.Engine;
import dev.coppice.internal.EngineBuilder;
import dev.coppice.internal.InvalidSettingException;
import dev.coppice.internal.scheduler.Scheduler;
import dev.coppice.internal.util.Log;
import dev.coppice.spi.LimitDecorator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.slf4j.MDC;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Builds the runtime that the properties describe. */
final class RuntimeFactory {

    private static final org.apache.commons.logging.Log LOGGER = LogFactory.getLog("dev.coppice");

    private RuntimeFactory() {}

    static Engine create(
            CoppiceProperties properties, List<ContextPropagator> propagators, ObjectProvider<LimitDecorators> guards) {
        Log.use((level, message, cause) -> {
            if (level == System.Logger.Level.INFO) {
                LOGGER.info(message, cause);
            } else {
                LOGGER.warn(message, cause);
            }
        });
        Map<String, LimitDecorator> guardsByLimit = guards(properties, guards);
        EngineBuilder builder = describe(properties);
        propagators.forEach(builder::contextPropagator);
        if (ClassUtils.isPresent("org.slf4j.MDC", RuntimeFactory.class.getClassLoader())) {
            builder.traceId(() -> MDC.get("traceId"));
        }
        Engine engine = builder.build();
        guardsByLimit.forEach((limit, guard) -> engine.limit(limit).decorateWith(guard));
        Scheduler scheduler = engine.forest().scheduler;
        LOGGER.info("Coppice runs on the " + scheduler.type().name().toLowerCase(Locale.ROOT) + " scheduler, because "
                + scheduler.reason() + ".");
        return engine;
    }

    private static EngineBuilder describe(CoppiceProperties properties) {
        CoppiceProperties.Scheduler scheduler = properties.scheduler();
        CoppiceProperties.Blocking blocking = properties.blocking();
        CoppiceProperties.Compute compute = properties.compute();
        int computeThreads = Objects.requireNonNullElse(compute.threads(), Runtime.getRuntime().availableProcessors());
        EngineBuilder builder = new EngineBuilder()
                .scheduler(scheduler.type())
                .stallThreshold(scheduler.stallThreshold())
                .maxSpares(scheduler.maxSpares())
                .grace(properties.tasks().grace())
                .interruptAgainAfter(properties.tasks().interruptAgainAfter())
                .blockingPool(blocking.maxThreads(), blocking.queueCapacity(), blocking.whenFull())
                .computePool(computeThreads, compute.queueCapacity(), compute.whenFull())
                .findingWindow(properties.diagnostics().findingWindow())
                .slowThreshold(properties.diagnostics().slowThreshold());
        if (properties.tasks().maxLive() instanceof Integer maxLive) {
            builder.maxLiveTasks(maxLive);
        }
        if (scheduler.workers() != null) {
            builder.workers(scheduler.workers());
        }
        properties.limits().forEach((name, limit) -> {
            if (limit.permits() == null) {
                throw new InvalidSettingException(
                        "The limit '" + name + "' has no permits.", "Set coppice.limits." + name + ".permits.");
            }
            builder.limit(name, limit.permits(), limit.maxWaiters(), limit.maxWait());
        });
        return builder;
    }

    private static Map<String, LimitDecorator> guards(
            CoppiceProperties properties, ObjectProvider<LimitDecorators> provider) {
        Map<String, LimitDecorator> guards = new HashMap<>();
        properties.limits().forEach((name, limit) -> {
            if (Stream.of(limit.retry(), limit.circuitBreaker(), limit.rateLimiter()).anyMatch(StringUtils::hasText)) {
                provider.ifAvailable(source -> guards.put(name, source.guardFor(name, limit)));
            }
        });
        return guards;
    }
}
