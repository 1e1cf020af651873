package dev.coppice.autoconfigure.resilience4j;

import dev.coppice.CancelCause;
import dev.coppice.spi.Cancellation;
import java.util.concurrent.TimeUnit;

/** Says which calls that a cancellation has cut are the downstream's fault, and so count towards opening a breaker. */
final class CutCalls {

    /** A caller that gives up sooner is hasty, and must not open the breaker for everybody. */
    private static final long PATIENCE = TimeUnit.MILLISECONDS.toNanos(200);

    private CutCalls() {}

    /** Returns true if a deadline, or a client that left, cut the call after a fair wait. A race's loser is not. */
    static boolean tookTooLong(Cancellation cancellation, long nanos) {
        return nanos >= PATIENCE && (cancellation.cause() == CancelCause.DEADLINE
                || (cancellation.cause() == CancelCause.REQUESTED && cancellation.root() != null));
    }
}
