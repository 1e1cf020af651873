package dev.coppice;

import java.util.List;

/** The timeout of a scope, task or shield passed before its work was done. That work has been cancelled. */
public final class DeadlineExceededException extends RuntimeException {

    private final List<String> unfinished;

    /** Makes the exception; Coppice and test doubles call this. */
    public DeadlineExceededException(String message, List<String> unfinished) {
        super(message);
        this.unfinished = List.copyOf(unfinished);
    }

    /** Up to 20 of the tasks and scopes that were unfinished at the deadline, each with what it waited for. */
    public List<String> unfinished() {
        return unfinished;
    }
}
