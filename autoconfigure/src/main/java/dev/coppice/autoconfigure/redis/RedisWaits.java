package dev.coppice.autoconfigure.redis;

import dev.coppice.Body;
import dev.coppice.autoconfigure.support.NamedWait;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import org.jspecify.annotations.Nullable;

/** Keeps an interrupt flag from breaking cleanup: the clients put it back when they throw, and throw when it is set. */
final class RedisWaits {

    static final String EFFECT = "a write to Redis";

    private RedisWaits() {}

    /** Returns the wait for a server. A cluster has no one address. */
    static NamedWait at(@Nullable String address) {
        return new NamedWait("redis", address);
    }

    /** Runs a call that waits for Redis. */
    static <T extends @Nullable Object, X extends Throwable> T around(NamedWait wait, Body<T, X> call) throws X {
        if (!(Caller.current() instanceof Caller caller)) {
            return call.call();
        }
        boolean flaggedCleanup = Thread.currentThread().isInterrupted()
                && caller.cancellation() instanceof Cancellation cut && cut.isNoticed() && cut.graceLeft().isPositive();
        try (Caller.Deferral _ = flaggedCleanup ? caller.deferInterrupts() : null) {
            return wait.around(call);
        } catch (RuntimeException failure) {
            if (!flaggedCleanup && caller.cancellation() instanceof Cancellation cut) {
                cut.noteCut(null);
            }
            throw failure;
        }
    }
}
