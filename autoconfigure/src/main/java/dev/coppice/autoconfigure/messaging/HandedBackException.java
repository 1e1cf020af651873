package dev.coppice.autoconfigure.messaging;

import dev.coppice.internal.util.Causes;
import org.jspecify.annotations.Nullable;

/** Shutdown has cancelled or refused a delivery. The message is not to blame, and is left for the next instance. */
public final class HandedBackException extends RuntimeException {

    /** What it interrupted is not its cause, because containers search causes for what to do with a message. */
    HandedBackException(String listener, @Nullable Throwable thrown) {
        super("Shutdown has cancelled a delivery of '" + listener + "', which goes back to the broker. "
                + "See coppice.shutdown.timeout.");
        if (thrown != null) {
            addSuppressed(thrown);
        }
    }

    /** Whether {@code failure} is or wraps one. */
    public static boolean isIn(@Nullable Throwable failure) {
        return Causes.find(failure, HandedBackException.class::isInstance) != null;
    }
}
