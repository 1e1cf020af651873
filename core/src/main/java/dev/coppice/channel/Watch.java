package dev.coppice.channel;

import dev.coppice.internal.channel.LatestValue;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * The latest value of something, for any number of readers. A slow reader skips to the newest value, and never misses
 * that there was a change. Values are never null. Thread-safe.
 *
 * @param <T> the value
 */
public interface Watch<T> extends AutoCloseable {

    /** Makes a watch that holds {@code initial} as version 0. */
    static <T> Watch<T> of(T initial) {
        return new LatestValue<>(initial);
    }

    /** The latest value, also after the close. */
    Versioned<T> current();

    /**
     * Publishes a new version, without waiting.
     *
     * @throws ChannelClosedException if the watch is closed
     */
    void set(T value);

    /** Like {@link #set}, atomically from the current value. Under contention, {@code change} may be called again. */
    void update(UnaryOperator<T> change);

    /**
     * Waits for a version after {@code seen}, and answers with nothing if the watch is closed and there is none.
     *
     * <p><b>Cancellation.</b> Cancel-safe: reading consumes nothing, so the call can be repeated.
     */
    Optional<Versioned<T>> awaitChange(long seen);

    /**
     * Like {@link #awaitChange(long)}, but answers {@link Received.Empty} after {@code timeout}.
     *
     * <p><b>Cancellation.</b> Cancel-safe, as the form without a timeout is.
     */
    Received<Versioned<T>> awaitChange(long seen, Duration timeout);

    /**
     * Waits until the latest value meets {@code condition}, and answers with nothing if the watch closes first.
     *
     * <p><b>Cancellation.</b> Cancel-safe: reading consumes nothing, so the call can be repeated.
     */
    Optional<T> awaitValue(Predicate<? super T> condition);

    /** Says that no more values will come, and wakes the readers. Later calls do nothing. */
    @Override
    void close();

    /**
     * A value with its version.
     *
     * @param <T> the value
     * @param value what was published
     * @param version how many values were published before it
     */
    record Versioned<T>(T value, long version) {}
}
