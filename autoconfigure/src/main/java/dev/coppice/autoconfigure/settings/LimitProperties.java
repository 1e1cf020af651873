package dev.coppice.autoconfigure.settings;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What was given for one limit. It is a class so that an IDE can complete the keys beneath a limit's name. */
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
        @Nullable Integer fleetPermits) {

    /** Whether the limit finds its own permits. */
    public boolean adapts() {
        return Boolean.TRUE.equals(adaptive);
    }
}
