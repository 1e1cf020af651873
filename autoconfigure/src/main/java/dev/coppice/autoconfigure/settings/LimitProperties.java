package dev.coppice.autoconfigure.settings;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationPropertiesSource;

/**
 * One entry of {@code coppice.limits}. Its bounds are null unless they are given, because the runtime applies its own
 * defaults more leniently. Boot's processor finds a description by prefix, so {@code maxWait} has to come first.
 *
 * @param permits Calls that may run at once in this instance. Required, unless the limit is adaptive or has
 *     fleet-permits: then it is a ceiling, by default 1,000 for an adaptive one.
 * @param adaptive Whether the limit finds its permits from latency, and sheds the callers that would only queue.
 * @param maxWait How long one may wait. Unless you set it, a request that has had an effect gets the overrun too.
 * @param maxWaiters Callers that may wait for a permit. Unless you set it, a request that has had an effect is exempt.
 * @param retry The Resilience4j retry to wrap each call in.
 * @param circuitBreaker The Resilience4j circuit breaker to wrap each call in.
 * @param rateLimiter The Resilience4j rate limiter to wrap each call in.
 * @param hosts The hosts, each with or without a port, to which every HTTP call takes a permit.
 * @param clientGroups The groups of @HttpExchange clients whose every call takes a permit.
 * @param fleetPermits Calls that may run at once in all replicas with the same spring.application.name. It needs Redis.
 */
@ConfigurationPropertiesSource
public record LimitProperties(
        @Nullable Integer permits,
        @Nullable Boolean adaptive,
        @Nullable Integer maxWaiters,
        @Nullable Duration maxWait,
        @Nullable String retry,
        @Nullable String circuitBreaker,
        @Nullable String rateLimiter,
        @Nullable String hosts,
        @Nullable String clientGroups,
        @Range(min = "1", max = "1000000") @Nullable Integer fleetPermits) {

    /** Returns true if the limit finds its own permits. */
    public boolean adapts() {
        return Boolean.TRUE.equals(adaptive);
    }
}
