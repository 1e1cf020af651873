package dev.coppice.autoconfigure.resilience4j;

import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * A breaker that does not record a call which its caller gave up for reasons of its own. It is a class, because a proxy
 * would wrap the undeclared exceptions that Kotlin throws.
 */
record BreakerView(CircuitBreaker breaker) implements CircuitBreaker {

    @Override
    public void onError(long duration, TimeUnit unit, Throwable failure) {
        if (Caller.current() instanceof Caller caller && caller.cancellation() instanceof Cancellation cancellation
                && !blamesDownstream(cancellation) && !CutCalls.tookTooLong(cancellation, unit.toNanos(duration))) {
            breaker.releasePermission();
        } else {
            breaker.onError(duration, unit, failure);
        }
    }

    /** Somebody else's interrupt counts, as it does without Coppice. */
    private static boolean blamesDownstream(Cancellation cancellation) {
        return switch (cancellation.cause()) {
            case DEADLINE -> cancellation.isOwnTimeout();
            case INTERRUPTED -> true;
            case REQUESTED, SIBLING_FAILED, SHUTDOWN -> false;
        };
    }

    @Override
    public boolean tryAcquirePermission() {
        return breaker.tryAcquirePermission();
    }

    @Override
    public void releasePermission() {
        breaker.releasePermission();
    }

    @Override
    public void acquirePermission() {
        breaker.acquirePermission();
    }

    @Override
    public void onSuccess(long duration, TimeUnit unit) {
        breaker.onSuccess(duration, unit);
    }

    @Override
    public void onResult(long duration, TimeUnit unit, Object result) {
        breaker.onResult(duration, unit, result);
    }

    @Override
    public void reset() {
        breaker.reset();
    }

    @Override
    public void transitionToClosedState() {
        breaker.transitionToClosedState();
    }

    @Override
    public void transitionToOpenState() {
        breaker.transitionToOpenState();
    }

    @Override
    public void transitionToOpenStateFor(Duration time) {
        breaker.transitionToOpenStateFor(time);
    }

    @Override
    public void transitionToOpenStateUntil(Instant end) {
        breaker.transitionToOpenStateUntil(end);
    }

    @Override
    public void transitionToHalfOpenState() {
        breaker.transitionToHalfOpenState();
    }

    @Override
    public void transitionToDisabledState() {
        breaker.transitionToDisabledState();
    }

    @Override
    public void transitionToMetricsOnlyState() {
        breaker.transitionToMetricsOnlyState();
    }

    @Override
    public void transitionToForcedOpenState() {
        breaker.transitionToForcedOpenState();
    }

    @Override
    public String getName() {
        return breaker.getName();
    }

    @Override
    public State getState() {
        return breaker.getState();
    }

    @Override
    public CircuitBreakerConfig getCircuitBreakerConfig() {
        return breaker.getCircuitBreakerConfig();
    }

    @Override
    public Metrics getMetrics() {
        return breaker.getMetrics();
    }

    @Override
    public Map<String, String> getTags() {
        return breaker.getTags();
    }

    @Override
    public EventPublisher getEventPublisher() {
        return breaker.getEventPublisher();
    }

    @Override
    public long getCurrentTimestamp() {
        return breaker.getCurrentTimestamp();
    }

    @Override
    public TimeUnit getTimestampUnit() {
        return breaker.getTimestampUnit();
    }

    @Override
    public String toString() {
        return breaker.toString();
    }
}
