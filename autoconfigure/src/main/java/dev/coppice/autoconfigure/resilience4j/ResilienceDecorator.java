package dev.coppice.autoconfigure.resilience4j;

import static java.time.Duration.ofMillis;
import static java.util.Objects.requireNonNull;

import dev.coppice.Body;
import dev.coppice.OverloadedException;
import dev.coppice.Tasks;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import dev.coppice.spi.LimitDecorator;
import io.github.resilience4j.bulkhead.BulkheadFullException;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.ratelimiter.RequestNotPermitted;
import io.github.resilience4j.retry.MaxRetriesExceededException;
import io.github.resilience4j.retry.Retry;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Retry, then circuit breaker, then rate limiter, then the permit. It drives Resilience4j by hand rather than through
 * its decorators, which would sleep beyond the reach of a deadline and count a cancellation as a failure.
 */
record ResilienceDecorator(@Nullable Retry retry, @Nullable CircuitBreaker breaker, @Nullable RateLimiter rateLimiter)
        implements LimitDecorator {

    @Override
    public <T extends @Nullable Object, X extends Throwable> T call(Attempts attempts, Body<T, X> body) throws X {
        if (retry == null) {
            return attempt(attempts, body);
        }
        Retry.AsyncContext<T> retries = retry.asyncContext();
        RetryGuard guard = new RetryGuard();
        while (true) {
            T result;
            try {
                result = guard.<T, X>watch(() -> attempt(attempts, body));
            } catch (Exception failure) {
                if (Tasks.isCancelled() || isLocalRefusal(failure) || !guard.allowsRetry()
                        || !backOff(attempts, retries.onError(failure))) {
                    throw failure;
                }
                continue;
            }
            long millis = retries.onResult(result);
            if (millis < 0) {
                retries.onComplete();
                return result;
            }
            // The result is not good enough, and onComplete would count it as a success.
            if (!guard.allowsRetry() || !backOff(attempts, millis)) {
                if (retry.getRetryConfig().isFailAfterMaxAttempts()) {
                    throw MaxRetriesExceededException.createMaxRetriesExceededException(retry);
                }
                return result;
            }
        }
    }

    /** Waits before another attempt, unless there is none to come or no time for it. */
    private static boolean backOff(Attempts attempts, long millis) {
        if (millis < 0 || Tasks.remaining().filter(left -> left.compareTo(ofMillis(millis)) <= 0).isPresent()) {
            return false;
        }
        attempts.pause(ofMillis(millis));
        return true;
    }

    private <T extends @Nullable Object, X extends Throwable> T attempt(Attempts attempts, Body<T, X> body) throws X {
        Tasks.checkpoint();
        if (breaker == null) {
            awaitRate(attempts);
            return attempts.withPermit(body);
        }
        breaker.acquirePermission();
        AtomicReference<@Nullable Long> start = new AtomicReference<>();
        T result;
        try {
            awaitRate(attempts);
            result = attempts.withPermit(() -> {
                start.set(System.nanoTime());
                return body.call();
            });
        } catch (Throwable failure) {
            Long began = start.get();
            if (began != null && failure instanceof Exception && blamesDownstream(failure, System.nanoTime() - began)) {
                breaker.onError(System.nanoTime() - began, TimeUnit.NANOSECONDS, failure);
            } else {
                breaker.releasePermission();
            }
            throw failure;
        }
        breaker.onResult(System.nanoTime() - requireNonNull(start.get()), TimeUnit.NANOSECONDS, result);
        return result;
    }

    private void awaitRate(Attempts attempts) {
        if (rateLimiter != null) {
            long nanos = rateLimiter.reservePermission();
            if (nanos < 0) {
                throw RequestNotPermitted.createRequestNotPermitted(rateLimiter);
            }
            attempts.pause(Duration.ofNanos(nanos));
        }
    }

    /** However short it is, the timeout of the calling task or plain scope says that the callee was slow. */
    private static boolean blamesDownstream(Throwable failure, long nanos) {
        if (!Tasks.isCancelled()) {
            return !isLocalRefusal(failure);
        }
        return Caller.current() instanceof Caller caller && caller.cancellation() instanceof Cancellation cancellation
                && ((cancellation.root() == null && cancellation.asTimeout() != null)
                        || CutCalls.tookTooLong(cancellation, nanos));
    }

    private static boolean isLocalRefusal(Throwable failure) {
        return failure instanceof OverloadedException
                || failure instanceof CallNotPermittedException
                || failure instanceof RequestNotPermitted
                || failure instanceof BulkheadFullException;
    }
}
