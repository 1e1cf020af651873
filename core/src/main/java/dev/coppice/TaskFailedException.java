package dev.coppice;

/** Carries a task's checked exception, as its cause, to the joiner or scope. Unchecked ones arrive unwrapped. */
public final class TaskFailedException extends RuntimeException {

    /** Makes the exception; Coppice and test doubles call this. */
    public TaskFailedException(String message, Throwable cause) {
        super(message, cause);
    }
}
