package dev.coppice.channel;

import dev.coppice.TaskCancelledException;
import dev.coppice.TaskRuntime;
import dev.coppice.internal.channel.BoundedChannel;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A bounded queue with many senders and many receivers, which are served in order. This is its receiving side. It ends
 * when its last {@link Sender} closes, and what is buffered can always still be received. Items are never null.
 *
 * @param <T> the items
 */
public interface Channel<T> extends AutoCloseable {

    /** {@link #bounded(int, Overflow)} with senders that wait. */
    static <T> Channel<T> bounded(int capacity) {
        return bounded(capacity, Overflow.WAIT);
    }

    /**
     * Makes a channel without a name. For one that shows at the endpoint, use {@link TaskRuntime#channel}.
     *
     * @throws IllegalArgumentException unless {@code capacity} is between 1 and 100 million
     */
    static <T> Channel<T> bounded(int capacity, Overflow overflow) {
        return new BoundedChannel<>("unnamed", capacity, overflow, _ -> {});
    }

    /**
     * Opens a sender. Open each producer's before the first of them can close, or the channel may end early.
     *
     * @throws ChannelClosedException if the channel has ended or is closed
     */
    Sender<T> sender();

    /**
     * Waits for an item, and answers with nothing once the channel has ended and is empty.
     *
     * <p><b>Cancellation.</b> Cancel-safe: a call that throws {@link TaskCancelledException} has consumed nothing.
     *
     * @throws ChannelClosedException if the channel has {@linkplain #fail failed} and is empty
     */
    Optional<T> receive();

    /**
     * Like {@link #receive()}, but answers {@link Received.Empty} after {@code timeout}.
     *
     * <p><b>Cancellation.</b> Cancel-safe: a call that is cancelled or times out has consumed nothing.
     */
    Received<T> receive(Duration timeout);

    /** Like {@link #receive()}, without waiting. Cancel-safe, and it works in a cancelled task too. */
    Received<T> tryReceive();

    /**
     * Waits for one item as {@link #receive()} does, and adds those that are buffered, up to {@code max} in all. The
     * list is empty once the channel has ended.
     *
     * <p><b>Cancellation.</b> Cancel-safe: a call that throws {@link TaskCancelledException} has consumed nothing.
     *
     * @throws IllegalArgumentException if {@code max} is less than 1
     */
    List<T> receiveBatch(int max);

    /** How many items are buffered. */
    int size();

    /** How many items can be buffered. */
    int capacity();

    /** Closes the channel with an error, which senders get at once, and receivers after the buffered items. */
    void fail(Throwable cause);

    /** Closes the receiving side: waiting and later sends fail, and have not delivered. Later calls do nothing. */
    @Override
    void close();
}
