package dev.coppice.channel;

import dev.coppice.OverloadedException;
import java.time.Duration;

/**
 * A handle for sending to a {@link Channel}. Threads may share it.
 *
 * @param <T> the items
 */
public interface Sender<T> extends AutoCloseable {

    /**
     * Sends an item. If the channel is full, it does what the channel's {@link Overflow} says.
     *
     * <p><b>Cancellation.</b> Cancel-safe: the item has been delivered if the call returns, and not if it throws.
     *
     * @throws ChannelClosedException if this sender or the channel is closed
     * @throws OverloadedException if the channel is full and refuses
     */
    void send(T item);

    /**
     * Like {@link #send(Object)}, but answers false if there is no room within {@code timeout}.
     *
     * <p><b>Cancellation.</b> Cancel-safe: the item has been delivered only if the answer is true.
     */
    boolean send(T item, Duration timeout);

    /**
     * Sends without waiting or throwing, and never ahead of a waiting sender. Cancel-safe, also in a cancelled task.
     */
    Result trySend(T item);

    /** Closes this handle, and ends the channel if it was the last. Later calls do nothing. */
    @Override
    void close();

    /** What became of an item. */
    enum Result {
        /** It is in the channel, or with a receiver. */
        SENT,
        /** There is no room now. */
        FULL,
        /** There never will be: the sender or the channel is closed. */
        CLOSED
    }
}
