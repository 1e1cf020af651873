package dev.coppice.internal.limit;

import dev.coppice.OverloadedException;
import dev.coppice.internal.util.Causes;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import dev.coppice.spi.Permit;
import java.util.function.Predicate;

/**
 * Says what the end of a call tells its limit about the downstream.
 *
 * @param overloadSignal whether an exception is a downstream's way of saying that it is overloaded
 */
public record Outcomes(Predicate<Throwable> overloadSignal) {

    /** For a limit that learns nothing from them. */
    public static final Outcomes PLAIN = new Outcomes(_ -> false);

    /** Judges what the calling thread's call has thrown. */
    Permit.Outcome ofFailure(Throwable thrown) {
        if (Caller.current() instanceof Caller caller && caller.cancellation() instanceof Cancellation cut) {
            return cut.isOwnTimeout() ? Permit.Outcome.FAILED : Permit.Outcome.IGNORED;
        }
        for (Throwable cause : Causes.of(thrown)) {
            if (isSignal(cause)) {
                return Permit.Outcome.OVERLOADED;
            }
            if (cause instanceof OverloadedException) {
                return Permit.Outcome.IGNORED; // Another bound of this service's has refused it.
            }
        }
        return Permit.Outcome.FAILED;
    }

    private boolean isSignal(Throwable cause) {
        try {
            return overloadSignal.test(cause);
        } catch (RuntimeException mistake) {
            cause.addSuppressed(new IllegalStateException("An overload signal failed on this exception.", mistake));
            return false;
        }
    }
}
