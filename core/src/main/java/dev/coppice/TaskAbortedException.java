package dev.coppice;

/**
 * The task that you joined, or the {@link RootScope} that you ran, was cancelled. You were not: that would be a
 * {@link TaskCancelledException}.
 */
public final class TaskAbortedException extends RuntimeException {

    private final CancelCause cancelCause;

    /** Makes the exception; Coppice and test doubles call this. */
    public TaskAbortedException(String message, CancelCause cancelCause) {
        super(message);
        this.cancelCause = cancelCause;
    }

    /** Why the task was cancelled. */
    public CancelCause cancelCause() {
        return cancelCause;
    }
}
