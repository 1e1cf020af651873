package dev.coppice.internal.limit;

import dev.coppice.Body;
import dev.coppice.CheckedFunction;
import org.jspecify.annotations.Nullable;

/** What wraps a limit's calls outside the permit: a retry, a circuit breaker, a rate limiter. */
public interface LimitDecorator {

    /** Runs {@code body} any number of times, each time through {@code withPermit}. */
    <T extends @Nullable Object, X extends Throwable> T call(
            CheckedFunction<Body<T, X>, T, X> withPermit, Body<T, X> body) throws X;
}
