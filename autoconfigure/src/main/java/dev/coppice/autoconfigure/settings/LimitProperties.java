package dev.coppice.autoconfigure.settings;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What was given for one limit. It is a class so that an IDE can complete the keys beneath a limit's name. */
public record LimitProperties(
        @Nullable Integer permits,
        @Nullable Integer maxWaiters,
        @Nullable Duration maxWait,
        @Nullable String retry,
        @Nullable String circuitBreaker,
        @Nullable String rateLimiter) {}
