package dev.coppice.autoconfigure.resilience4j;

import dev.coppice.autoconfigure.settings.LimitProperties;
import dev.coppice.spi.LimitDecorator;

/** Supplies the retry, circuit breaker and rate limiter that a limit names. */
@FunctionalInterface
public interface LimitDecorators {

    LimitDecorator decoratorFor(String limit, LimitProperties settings);
}
