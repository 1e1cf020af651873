package dev.coppice;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** One task's options. The spawn methods refuse, wait and react to cancellation as {@link Spawner} describes. */
public interface TaskBuilder {

    /**
     * Gives the task a deadline of its own, counted from the spawn; an earlier one above it still applies. Running into
     * it is a failure, with {@link DeadlineExceededException}. With zero or less, the task never starts.
     */
    TaskBuilder timeout(Duration timeout);

    /** Keeps the task's failure, timeout or refusal from its scope: only its joiner sees it. */
    TaskBuilder optional();

    /**
     * Lets the scope and the joiners go on as soon as the task is cancelled, without waiting for it to end. For calls
     * that nothing can stop. The task passes to the runtime, is shown as abandoned, and keeps its permit and its pool
     * thread until it ends.
     */
    TaskBuilder abandonOnCancel();

    /** Runs {@code body} on a virtual thread. */
    <T extends @Nullable Object> Task<T> spawn(Callable<T> body);

    /** Runs {@code body}, which returns nothing, on a virtual thread. */
    default Task<@Nullable Void> spawn(Action<? extends Exception> body) {
        return spawn(returningNull(body));
    }

    /** Runs {@code body} on the blocking pool: for native, file and legacy calls that would hold a worker. */
    <T extends @Nullable Object> Task<T> spawnBlocking(Callable<T> body);

    /** Runs {@code body}, which returns nothing, on the blocking pool. */
    default Task<@Nullable Void> spawnBlocking(Action<? extends Exception> body) {
        return spawnBlocking(returningNull(body));
    }

    /** Runs {@code body} on the compute pool: for long CPU work, which should call {@link Tasks#checkpoint}. */
    <T extends @Nullable Object> Task<T> spawnCompute(Callable<T> body);

    /** Runs {@code body}, which returns nothing, on the compute pool. */
    default Task<@Nullable Void> spawnCompute(Action<? extends Exception> body) {
        return spawnCompute(returningNull(body));
    }

    private static Callable<@Nullable Void> returningNull(Action<? extends Exception> body) {
        requireNonNull(body, "body");
        return () -> {
            body.run();
            return null;
        };
    }
}
