package dev.coppice.autoconfigure;

import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.spi.LimitDecorator;

/** Supplies the retry, circuit breaker and rate limiter that a limit names. */
@FunctionalInterface
public interface LimitDecorators {

    LimitDecorator guardFor(String limit, CoppiceProperties.Limit settings);
}
