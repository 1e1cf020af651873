package dev.coppice;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A handle on work that runs concurrently. Any thread may use it.
 *
 * @param <T> the result
 */
public interface Task<T extends @Nullable Object> {

    /** The name that the task was spawned with. */
    String name();

    /**
     * Waits for the task to end, and returns its result or throws its failure. A checked exception arrives as the cause
     * of a {@link TaskFailedException}.
     *
     * <p><b>Cancellation.</b> Throws {@link TaskCancelledException} if the caller is cancelled while the task still
     * runs, and leaves the task alone. Joining a finished task always works.
     *
     * @throws DeadlineExceededException if the task's own timeout passed
     * @throws TaskAbortedException if the task was cancelled and the caller was not
     */
    T join();

    /**
     * Like {@link #join}, but answers {@code fallback} if the task threw an exception, timed out or was cancelled. An
     * {@link Error} is still thrown. A failure still fails the scope, unless the task is
     * {@linkplain TaskBuilder#optional() optional}.
     *
     * <p><b>Cancellation.</b> As for {@link #join}: the caller's own cancellation is never turned into the fallback.
     */
    T joinOr(T fallback);

    /**
     * Cancels the task and everything beneath it, without waiting for it to end. This is no failure of its scope.
     *
     * @return false if its outcome was already fixed
     */
    boolean cancel();

    /** Whether {@link #join} would return or throw without waiting. */
    boolean isDone();

    /** Returns its state. It is {@code RUNNING} until it {@linkplain #isDone is done}. */
    State state();

    /**
     * Returns a new future of this task's outcome. Completing that future in any other way, as {@code cancel} and
     * {@code orTimeout} do, cancels the task. Stages derived from it do not.
     */
    CompletableFuture<T> toCompletableFuture();

    /** A task's state. Later releases may add more. */
    enum State {
        /** Queued, running, or still unwinding. */
        RUNNING,
        /** It returned a result. */
        SUCCEEDED,
        /** It threw, was refused, or ran into its own timeout. */
        FAILED,
        /** It was cancelled before it did either. */
        CANCELLED
    }
}
