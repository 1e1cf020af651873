package dev.coppice.autoconfigure.shutdown;

import dev.coppice.CancelCause;
import dev.coppice.OverloadedException;
import dev.coppice.TaskAbortedException;
import dev.coppice.TaskCancelledException;

/** Recognises what a shutdown throws at work. */
public final class ShutdownErrors {
    private ShutdownErrors() {}

    /** Returns true if {@code thrown} says that a shutdown has cancelled or refused work. */
    public static boolean isShutdown(Throwable thrown) {
        return switch (thrown) {
            case TaskCancelledException cancelled -> cancelled.cancelCause() == CancelCause.SHUTDOWN;
            case TaskAbortedException aborted -> aborted.cancelCause() == CancelCause.SHUTDOWN;
            case OverloadedException refused -> refused.reason() == OverloadedException.Reason.SHUTDOWN;
            default -> false;
        };
    }
}
