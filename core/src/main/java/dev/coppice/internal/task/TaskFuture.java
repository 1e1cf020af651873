package dev.coppice.internal.task;

import static java.util.Objects.requireNonNull;

import dev.coppice.Task;
import dev.coppice.internal.tree.CancelReason;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A task's outcome as a future. Whoever completes it first in some other way, cancels the task. */
public class TaskFuture<T extends @Nullable Object> extends CompletableFuture<T> {

    private volatile @Nullable TaskNode<?> task;
    /** Set by whoever is about to complete the future from outside, so that the task's end cannot overtake them. */
    private volatile boolean overridden;
    private volatile boolean interrupting;

    static <T extends @Nullable Object> TaskFuture<T> of(TaskNode<T> task) {
        TaskFuture<T> future = new TaskFuture<>();
        task.observe();
        future.follow(task, false, () -> {});
        return future;
    }

    /**
     * Ties the future to {@code source} in both directions, and runs {@code afterwards} when both are done.
     *
     * @param sole whether {@code source} is a root that nothing else can be waiting for
     */
    public final void follow(TaskNode<T> source, boolean sole, Runnable afterwards) {
        stops(source);
        boolean alreadyDone = source.isDone();
        source.done().listen(() -> {
            // Callbacks may block. Only a root that ended by itself has a thread to spare, which shutdown waits for.
            boolean ownThread = sole && (source.cancelReason() == null || thrownBy(source) != null);
            if (ownThread || alreadyDone) {
                copy(source, afterwards);
            } else {
                source.context().background().run("A callback of " + source.path(), () -> copy(source, afterwards));
            }
        });
    }

    /** Makes this future cancel {@code target} when it is completed from outside, or if it has been. */
    public final void stops(TaskNode<?> target) {
        task = target;
        if (overridden || isDone()) {
            stopTask();
        }
    }

    /** Completes the future with what the task itself produced. */
    public final void deliver(@Nullable T value, @Nullable Throwable failure) {
        task = null;
        if (overridden) {
            return;
        }
        if (failure == null) {
            super.complete(value);
        } else {
            // The wrapper keeps a task's own CancellationException from passing for this future's.
            super.completeExceptionally(
                    failure instanceof CancellationException ? new CompletionException(failure) : failure);
        }
    }

    /** Completes the future as cancelled, because its task was. */
    public final void deliverCancellation() {
        task = null;
        if (!overridden) {
            super.cancel(false);
        }
    }

    /** Completes the future for a task that has ended as cancelled. */
    protected void taskWasCancelled() {
        deliverCancellation();
    }

    /** What the future fails with, for what the task's body threw. */
    protected Throwable wrap(Throwable thrown) {
        return thrown;
    }

    private void copy(TaskNode<T> source, Runnable afterwards) {
        if (source.state() == Task.State.CANCELLED) {
            taskWasCancelled();
        } else {
            deliver(source.result(), thrownBy(source) instanceof Throwable thrown ? wrap(thrown) : source.failure());
        }
        afterwards.run();
    }

    private static @Nullable Throwable thrownBy(TaskNode<?> source) {
        return source.cancelReason() instanceof CancelReason reason ? reason.failureOf(source) : null;
    }

    private void stopTask() {
        TaskNode<?> running = task;
        if (running != null) {
            task = null; // Only a task that was seen: clearing blindly could drop one that has just been tied.
            if (interrupting) {
                running.interrupt();
            } else {
                running.cancel();
            }
        }
    }

    /** The task is cancelled first, because completing the future runs callbacks, which may take long. */
    private void override() {
        overridden = true;
        stopTask();
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        if (mayInterruptIfRunning) {
            interrupting = true;
        }
        override();
        return super.cancel(mayInterruptIfRunning);
    }

    /** Cancels the task if it has not begun, so that it cannot begin while callbacks run, and then the future. */
    protected final boolean cancelWithQueuedTask() {
        overridden = true;
        if (task instanceof TaskNode<?> tied) {
            tied.cancelIfQueued();
        }
        return super.cancel(false);
    }

    /** Cancels the future alone. */
    protected final boolean cancelWithoutTask() {
        return super.cancel(false);
    }

    @Override
    public final boolean complete(T value) {
        override();
        return super.complete(value);
    }

    @Override
    public final boolean completeExceptionally(Throwable failure) {
        requireNonNull(failure);
        override();
        return super.completeExceptionally(failure);
    }

    @Override
    public final CompletableFuture<T> completeAsync(Supplier<? extends T> supplier, Executor executor) {
        requireNonNull(supplier);
        return super.completeAsync(() -> {
            try {
                return supplier.get();
            } finally {
                override();
            }
        }, executor);
    }

    @Override
    public final void obtrudeValue(T value) {
        override();
        super.obtrudeValue(value);
    }

    @Override
    public final void obtrudeException(Throwable failure) {
        requireNonNull(failure);
        override();
        super.obtrudeException(failure);
    }
}
