package dev.coppice;

import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs one task for each item under a {@link Limit}. Items are read lazily on the calling thread, and each gets its
 * permit before its task is spawned, so an input of any length takes constant memory. A batch is immutable.
 *
 * <p><b>Cancellation.</b> Cancelling the caller cancels the running items, starts no more, and throws
 * {@link TaskCancelledException} once they have ended. Their permits return as they end.
 */
public interface Batch {

    /**
     * Returns a batch that runs at most {@code items} at once, and so leaves permits for others.
     *
     * @throws IllegalArgumentException unless {@code items} is between 1 and 1,000,000
     */
    Batch maxConcurrency(int items);

    /** Returns a batch that waits for permits as long as its deadline allows, whatever the limit's bounds on waits. */
    Batch waitForPermits();

    /**
     * Applies {@code function} to each item, and returns the results in the order of the input. The first failure or
     * refusal cancels the rest, and is thrown as a {@linkplain TaskRuntime#scope scope} throws it.
     */
    <A extends @Nullable Object, T extends @Nullable Object> List<T> map(
            Iterable<A> items, CheckedFunction<? super A, ? extends T, ? extends Exception> function);

    /** Like {@link #map}, but keeps nothing. */
    <A extends @Nullable Object> void forEach(
            Iterable<A> items, CheckedConsumer<? super A, ? extends Exception> action);

    /**
     * Like {@link #forEach(Iterable, CheckedConsumer)}, but hands an item's exception or refusal to {@code onError} and
     * goes on. Calls of {@code onError} never overlap. If it throws, the batch fails with that exception.
     */
    <A extends @Nullable Object> void forEach(
            Iterable<A> items,
            CheckedConsumer<? super A, ? extends Exception> action,
            BiConsumer<? super A, ? super Exception> onError);
}
