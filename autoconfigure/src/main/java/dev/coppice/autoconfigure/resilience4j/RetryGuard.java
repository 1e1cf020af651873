package dev.coppice.autoconfigure.resilience4j;

import dev.coppice.Body;
import org.jspecify.annotations.Nullable;

/** Lets a call that must not be sent twice tell the retries of the limits that it runs in. */
public final class RetryGuard {

    private static final ScopedValue<RetryGuard> CURRENT = ScopedValue.newInstance();

    private final @Nullable RetryGuard outer = isWatching() ? CURRENT.get() : null;
    private volatile boolean forbidden;

    public static boolean isWatching() {
        return CURRENT.isBound();
    }

    /** Forbids every retry around the calling code. */
    public static void forbidRetries() {
        for (RetryGuard guard = isWatching() ? CURRENT.get() : null; guard != null; guard = guard.outer) {
            guard.forbidden = true;
        }
    }

    public <T extends @Nullable Object, X extends Throwable> T watch(Body<T, X> attempt) throws X {
        return ScopedValue.where(CURRENT, this).call(attempt::call);
    }

    public boolean allowsRetry() {
        return !forbidden;
    }
}
