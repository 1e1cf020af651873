package dev.coppice.internal.task;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * What an executor has been given.
 *
 * @param hasResult whether its submitter may wait for what it returns
 * @param task the object that holds what it was given to work with
 */
public record Submission(boolean hasResult, Object task) {

    /** The stages of a future that compute a value, as opposed to those of {@code runAsync} or {@code thenAccept}. */
    private static final Set<String> STAGES_WITH_A_RESULT = Set.of("AsyncSupply", "UniApply", "BiApply", "OrApply",
            "UniCompose", "UniHandle", "UniExceptionally", "UniComposeExceptionally");

    /** Returns the submission of a call to {@link Executor#execute}. */
    public static Submission of(Runnable command) {
        return new Submission(command instanceof CompletableFuture.AsynchronousCompletionTask
                && STAGES_WITH_A_RESULT.contains(command.getClass().getSimpleName()), command);
    }
}
