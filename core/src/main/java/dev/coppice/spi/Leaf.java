package dev.coppice.spi;

import org.jspecify.annotations.Nullable;

/**
 * A call that leaves the process, and that its library has a better way to stop than an interrupt. Run it with
 * {@link Caller#call}.
 */
public interface Leaf {

    /** What the endpoint says that the caller waits for: a fixed word such as {@code sql}. */
    String kind();

    /** What it waits for in particular, such as a host. Never a URL, a parameter or a statement. */
    default @Nullable String subject() {
        return null;
    }

    /** Whether its time counts in its root's profile. Say no for a frequent call that seldom waits. */
    default boolean isTimed() {
        return true;
    }

    /**
     * Returns true if the call {@linkplain Caller#beginEffect reports} any effect that it has. If not, its time counts
     * as a possible effect in an all-or-nothing root.
     */
    default boolean reportsEffects() {
        return false;
    }

    /**
     * Stops the call. It runs at most once, on another thread, if the caller is cancelled before or during the call,
     * which may not have begun yet or may have just ended. The caller waits for it. A failure is logged.
     */
    void cancel() throws Exception;

    /**
     * Asked after {@link #cancel}, on its thread. Returns false if that has left the call to end by itself, so that it
     * does not count as {@linkplain Cancellation#hasStoppedWork having stopped work}.
     */
    default boolean wasStopped() {
        return true;
    }
}
