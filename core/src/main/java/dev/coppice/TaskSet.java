package dev.coppice;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Tasks that are taken in the order in which they end. They are {@linkplain TaskBuilder#optional() optional} children
 * of their scope, so a failure goes only to whoever takes and joins the task. Any thread may use the set.
 *
 * @param <T> the tasks' result
 */
public interface TaskSet<T extends @Nullable Object> extends AutoCloseable {

    /**
     * Adds a task on a virtual thread. If it is refused, it is added as a task that has failed.
     *
     * @throws IllegalStateException if the set is closed
     */
    Task<T> spawn(String name, Callable<T> body);

    /**
     * Waits for a task to end and takes it out of the set. Answers at once, with nothing, if the set is empty.
     *
     * <p><b>Cancellation.</b> Throws {@link TaskCancelledException} if the caller is cancelled, and takes nothing.
     */
    Optional<Task<T>> next();

    /**
     * Like {@link #next()}, but also answers with nothing after {@code timeout}.
     *
     * <p><b>Cancellation.</b> As for {@link #next()}.
     */
    Optional<Task<T>> next(Duration timeout);

    /** The tasks that have not been taken yet. */
    int size();

    /** Cancels the tasks that still run. It does not wait for them: their scope does. */
    @Override
    void close();
}
