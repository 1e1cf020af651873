package dev.coppice.autoconfigure;

import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.internal.pool.Guard;

/** Supplies the retry, circuit breaker and rate limiter that a limit names. */
@FunctionalInterface
public interface LimitGuards {

    Guard guardFor(String limit, CoppiceProperties.Limit settings);
}
