package dev.coppice.internal.task;

import dev.coppice.CancelCause;
import dev.coppice.Task;
import dev.coppice.TaskAbortedException;
import dev.coppice.TaskCancelledException;
import dev.coppice.TaskFailedException;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.tree.CancelReason;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.ScopeNode;
import dev.coppice.spi.Permit;
import org.jspecify.annotations.Nullable;

/**
 * The rules for a task that failed or was cancelled before it ended. In each, {@code thrown} is what its body threw,
 * and {@code outranks} says whether that is a failure even after a cancellation.
 */
final class TaskOutcome {

    private TaskOutcome() {}

    /** What a joiner gets as the task's failure, or null if the task was only cancelled. */
    static @Nullable Throwable failureOf(
            TaskNode<?> task, CancelReason reason, @Nullable Throwable thrown, boolean outranks) {
        if (reason.failureOf(task) instanceof Throwable own) {
            return unchecked(task, own);
        }
        if (thrown != null && outranks) {
            return unchecked(task, thrown);
        }
        Throwable cause = null;
        if (reason.isTimeoutOf(task)) {
            cause = reason.asTimeout();
        } else if (reason.origin() == task && reason.cause() == CancelCause.INTERRUPTED) {
            cause = aborted(task, reason); // Nobody asked for this through Coppice, so its scope must not pass it over.
        }
        if (cause != null && thrown != null && !(thrown instanceof TaskCancelledException)) {
            cause.addSuppressed(thrown);
        }
        return cause;
    }

    /** Lets the task's scope or runtime know how it ended, once its failure has been recorded. */
    static Task.State tellOwner(TaskNode<?> task, CancelReason reason, @Nullable Throwable thrown, boolean outranks) {
        Throwable failure = task.failure();
        if (failure == null) {
            if (task.parent() instanceof ScopeNode scope && !task.isOptional() && reason.origin() != task) {
                scope.noteCutShort();
                if (thrown != null) {
                    scope.suppress(thrown);
                }
            }
            return Task.State.CANCELLED;
        }
        if (!(task.parent() instanceof ScopeNode scope)) {
            task.context().roots().unjoinedFailures().add(task);
        } else if (task.isOptional()) {
            scope.watchForJoin(task);
        } else {
            scope.report(failure, outranks);
        }
        return Task.State.FAILED;
    }

    /** A task that was not cancelled must not make its joiner believe that the joiner is. */
    private static Throwable unchecked(TaskNode<?> task, Throwable thrown) {
        boolean passes = thrown instanceof Error
                || (thrown instanceof RuntimeException && !(thrown instanceof TaskCancelledException));
        return passes ? thrown : new TaskFailedException(task.path() + " failed: " + thrown, thrown);
    }

    /** Returns what {@code joiner} is told of a task that was cancelled, or throws the joiner's own cancellation. */
    static TaskAbortedException forJoiner(TaskNode<?> task, CancelReason reason, ThreadState joiner) {
        if (Node.on(joiner) instanceof Node node) {
            node.catchUp();
        }
        if (joiner.isCancelled()) {
            throw joiner.cancellation();
        }
        return aborted(task, reason);
    }

    private static TaskAbortedException aborted(TaskNode<?> task, CancelReason reason) {
        return new TaskAbortedException(reason.explain(task), reason.cause());
    }

    /** What a task's end tells the gates that it passed. The state is null if it was refused. */
    static Permit.Outcome forPermit(Task.@Nullable State state) {
        return state == Task.State.SUCCEEDED ? Permit.Outcome.SUCCEEDED
                : state == Task.State.FAILED ? Permit.Outcome.FAILED : Permit.Outcome.IGNORED;
    }
}
