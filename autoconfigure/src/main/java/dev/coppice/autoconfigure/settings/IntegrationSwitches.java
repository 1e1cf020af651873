package dev.coppice.autoconfigure.settings;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The integrations whose only property is {@code enabled}. Conditions read those through {@link Switches}; they are
 * bound to be checked and shown. They are apart from {@link CoppiceProperties} because the first reflective call of a
 * constructor costs over 2 ms for each parameter that it has beyond any earlier one.
 */
@ConfigurationProperties("coppice")
public record IntegrationSwitches(
        @DefaultValue Async async,
        @DefaultValue Grpc grpc,
        @DefaultValue Redis redis,
        @DefaultValue Mongo mongo,
        @DefaultValue Scheduling scheduling,
        @DefaultValue Context context,
        @DefaultValue Tracing tracing,
        @DefaultValue Limited limited,
        @DefaultValue Resilience4j resilience4j,
        @DefaultValue HttpClient httpClient,
        @DefaultValue Fleet fleet,
        @DefaultValue Actuator actuator) {

    /**
     * The switch of an integration.
     *
     * @param enabled Whether Boot's applicationTaskExecutor runs on the runtime. By default, if virtual threads are
     *     enabled. An executor of your own is left alone.
     */
    public record Async(@Nullable Boolean enabled) {}

    /**
     * The switch of an integration.
     *
     * @param enabled Whether gRPC calls are root scopes on the server, and follow their tree on a client.
     */
    public record Grpc(@DefaultValue("true") boolean enabled) {}

    /**
     * The switch of an integration.
     *
     * @param enabled Whether a write to Redis is an effect, a cancellation interrupts a read, and the records of a
     *     stream's listener are root scopes.
     */
    public record Redis(@DefaultValue("true") boolean enabled) {}

    /**
     * The switch of an integration.
     *
     * @param enabled Whether a call to MongoDB is a named wait, a query gets the time left, and a write is an effect.
     */
    public record Mongo(@DefaultValue("true") boolean enabled) {}

    /**
     * The switch of an integration.
     *
     * @param enabled Whether @Scheduled runs and Quartz jobs are root scopes.
     */
    public record Scheduling(@DefaultValue("true") boolean enabled) {}

    /**
     * The switch of an integration.
     *
     * @param enabled Whether tasks get the trace, MDC, locale, security context and your TaskDecorators.
     */
    public record Context(@DefaultValue("true") boolean enabled) {}

    /**
     * The switch of an integration.
     *
     * @param enabled Whether tasks are spans, and long waits at gates are events, with Micrometer Tracing.
     */
    public record Tracing(@DefaultValue("true") boolean enabled) {}

    /**
     * The switch of an integration.
     *
     * @param enabled Whether @Limited has effect.
     */
    public record Limited(@DefaultValue("true") boolean enabled) {}

    /**
     * The switch of an integration.
     *
     * @param enabled Whether limits use Resilience4j, your breakers and retries know of cancellation, and the endpoint
     *     shows their state.
     */
    public record Resilience4j(@DefaultValue("true") boolean enabled) {}

    /**
     * The switch of an integration.
     *
     * @param enabled Whether the HTTP clients that are beans, or that Boot builds, honour cancellation and limits.
     */
    public record HttpClient(@DefaultValue("true") boolean enabled) {}

    /**
     * The switch of an integration.
     *
     * @param enabled Whether replicas share their fleet-permits. If not, each has them all, without Redis.
     */
    public record Fleet(@DefaultValue("true") boolean enabled) {}

    /**
     * The switch of an integration.
     *
     * @param enabled Whether to add the endpoint and the health indicator.
     */
    public record Actuator(@DefaultValue("true") boolean enabled) {}
}
