package dev.coppice;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Starts tasks. A task's name shows in errors, at the endpoint and as a meter tag, so keep ids and user input out of
 * it. Each method throws {@link OverloadedException} if a bound refuses the task.
 *
 * <p><b>Cancellation.</b> A task spawned into a cancelled scope never starts. Spawning waits only for a full pool that
 * is set to {@link WhenFull#WAIT}, and then throws {@link TaskCancelledException} if the caller is cancelled.
 */
public interface Spawner {

    /** Describes a task that needs options, or the compute pool. */
    TaskBuilder task(String name);

    /** Runs {@code body} on a virtual thread. */
    default <T extends @Nullable Object> Task<T> spawn(String name, Callable<T> body) {
        return task(name).spawn(body);
    }

    /** Runs {@code body}, which returns nothing, on a virtual thread. */
    default Task<@Nullable Void> spawn(String name, Action<? extends Exception> body) {
        return task(name).spawn(body);
    }

    /** Runs {@code body} on the blocking pool: for native, file and legacy calls that would hold a worker. */
    default <T extends @Nullable Object> Task<T> spawnBlocking(String name, Callable<T> body) {
        return task(name).spawnBlocking(body);
    }

    /** Runs {@code body}, which returns nothing, on the blocking pool. */
    default Task<@Nullable Void> spawnBlocking(String name, Action<? extends Exception> body) {
        return task(name).spawnBlocking(body);
    }
}
