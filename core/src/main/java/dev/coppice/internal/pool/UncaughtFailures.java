package dev.coppice.internal.pool;

import dev.coppice.TaskCancelledException;
import dev.coppice.internal.util.ErrorSurvival;

/** What becomes of the failure of a job that has no future. */
public final class UncaughtFailures {

    private UncaughtFailures() {}

    /**
     * Calls the uncaught-exception handler of the job's thread, if the application has set one. Without one the JDK
     * would print the failure, which the runtime logs anyway.
     */
    public static void report(Throwable failure) {
        boolean handled = Thread.getDefaultUncaughtExceptionHandler() != null
                || Thread.currentThread().getUncaughtExceptionHandler().getClass() != ThreadGroup.class;
        if (handled && !(failure instanceof TaskCancelledException)) {
            ErrorSurvival.report(failure);
        }
    }
}
