package dev.coppice.channel;

import dev.coppice.CancellationToken;
import dev.coppice.Task;
import dev.coppice.TaskCancelledException;
import dev.coppice.internal.channel.Selection;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Waits for the first of several things, and runs that branch's handler on the calling thread. Exactly one branch wins;
 * the others send and consume nothing. One thread builds a select, and may then await it any number of times.
 *
 * {@snippet :
 * Select<Optional<Job>> next = Select.<Optional<Job>>biased()
 *         .onCancelled(stop, Optional::empty)
 *         .onReceive(jobs, job -> job);
 * }
 *
 * @param <R> what the handlers return
 */
public interface Select<R extends @Nullable Object> {

    /** Starts a select that picks at random among branches that are ready, and so starves none. */
    static <R extends @Nullable Object> Select<R> fair() {
        return new Selection<>(false);
    }

    /** Starts a select that prefers the branch that was added first. */
    static <R extends @Nullable Object> Select<R> biased() {
        return new Selection<>(true);
    }

    /** Adds a branch that does what {@link Channel#receive()} does. An ended channel is always ready. */
    <T> Select<R> onReceive(Channel<T> channel, Function<Optional<T>, R> handler);

    /** Adds a branch that sends {@code item} once there is room. If the channel is closed, {@link #await} throws. */
    <T> Select<R> onSend(Sender<T> sender, T item, Supplier<R> handler);

    /** Adds a branch that is ready when {@code task} is done, whatever its outcome. */
    <T extends @Nullable Object> Select<R> onDone(Task<T> task, Function<Task<T>, R> handler);

    /** Adds a branch that is ready when {@code token} is cancelled. */
    Select<R> onCancelled(CancellationToken token, Supplier<R> handler);

    /** Sets what happens if no branch is ready within {@code timeout} of each {@link #await}. Zero only polls. */
    Select<R> onTimeout(Duration timeout, Supplier<R> handler);

    /**
     * Waits for a branch, and returns what its handler returns.
     *
     * <p><b>Cancellation.</b> Cancel-safe: if it throws {@link TaskCancelledException}, no branch has had an effect.
     *
     * @throws ChannelClosedException if the winner is a send to a closed channel, or a receive from a failed one
     * @throws IllegalStateException if there is neither a branch nor a timeout
     */
    R await();
}
