package dev.coppice.internal.gate;

import dev.coppice.spi.Permit;

/**
 * How many permits a gate has. A policy has no thread and reads no clock, so that a simulation can drive it. The gate
 * calls it under its lock. Times are nanoseconds.
 */
public interface Capacity {

    int permits();

    /** What applies once somebody has chosen a new number. */
    Capacity resized(int permits);

    /** What applies once somebody has chosen another sort of capacity. */
    default Capacity replacedBy(Capacity other) {
        return other;
    }

    /** Whether it wants to {@link #observe}. If not, a permit that nobody waits for comes back without the lock. */
    default boolean adapts() {
        return false;
    }

    /**
     * A permit has come back.
     *
     * @param latency the time to the response's first byte, which for most calls is {@code held}
     * @param inUse how many were out, with this one
     * @param waiting how many callers wait for one
     */
    default void observe(long now, long held, long latency, Permit.Outcome outcome, int inUse, int waiting) {}

    /** A caller has to wait. This is the only news while no permit comes back. */
    default void keepTime(long now) {}

    /** For how long a permit is held when nothing queues behind the gate, or zero if it does not know. */
    default long baseline() {
        return 0;
    }

    /** Whether it has yet to find out how much there is, so that a queue is no sign of overload. */
    default boolean isSeeking() {
        return false;
    }

    /** Whether it has yet to see that having fewer permits helps, so that a queue may be its own doing. */
    default boolean isOnTrial() {
        return false;
    }

    /** For how long it expects a permit to be held, before any has been, or else zero. */
    default long expectedHold() {
        return 0;
    }

    /** A number that somebody has chosen. */
    record Fixed(int permits) implements Capacity {

        @Override
        public Capacity resized(int to) {
            return new Fixed(to);
        }
    }
}
