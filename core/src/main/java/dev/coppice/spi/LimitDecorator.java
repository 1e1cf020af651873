package dev.coppice.spi;

import dev.coppice.Body;
import dev.coppice.Limit;
import dev.coppice.Tasks;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What wraps each call of a {@link Limit}, outside its permit: a retry, a circuit breaker, a rate limiter. */
public interface LimitDecorator {

    /** Runs {@code body} any number of times on this thread, each time through {@code attempts}. */
    <T extends @Nullable Object, X extends Throwable> T call(Attempts attempts, Body<T, X> body) throws X;

    /** One call's way to the limit. A batch takes the first attempt's permit beforehand. */
    interface Attempts {

        /** Runs {@code body} with a permit. It waits, refuses and is cancelled as {@link Limit#call(Body)} is. */
        <T extends @Nullable Object, X extends Throwable> T withPermit(Body<T, X> body) throws X;

        /** Waits as {@link Tasks#sleep} does, and holds no permit meanwhile. */
        void pause(Duration duration);
    }
}
