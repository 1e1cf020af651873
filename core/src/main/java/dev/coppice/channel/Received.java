package dev.coppice.channel;

/**
 * The answer of a receive that does not wait for good.
 *
 * @param <T> the items
 */
public sealed interface Received<T> {

    /**
     * An item, which has left the channel.
     *
     * @param <T> the items
     * @param value the item
     */
    record Item<T>(T value) implements Received<T> {}

    /**
     * Nothing yet.
     *
     * @param <T> the items
     */
    record Empty<T>() implements Received<T> {}

    /**
     * Nothing, and nothing more will come.
     *
     * @param <T> the items
     */
    record Ended<T>() implements Received<T> {}
}
