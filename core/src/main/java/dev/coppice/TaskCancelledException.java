package dev.coppice;

import java.util.concurrent.CancellationException;

/**
 * "You are cancelled": thrown by every Coppice wait in a cancelled task or scope. Let it propagate, so that
 * {@code finally} blocks run. Catching it does not undo the cancellation; the next wait throws again.
 */
public final class TaskCancelledException extends CancellationException {

    private final CancelCause cancelCause;

    /** Makes the exception; Coppice and test doubles call this. */
    public TaskCancelledException(String message, CancelCause cancelCause) {
        super(message);
        this.cancelCause = cancelCause;
    }

    /** Why the caller was cancelled. */
    public CancelCause cancelCause() {
        return cancelCause;
    }
}
