package dev.coppice.internal.gate;

import dev.coppice.spi.Permit;

/**
 * How many permits a gate has. A policy has no thread and reads no clock, so that a simulation can drive it. The gate
 * calls it under its lock.
 */
public interface Capacity {

    int permits();

    /** Whether it wants to {@link #observe}. If not, a permit comes back without the lock. */
    boolean adapts();

    /** A permit that was timed has come back. Times are nanoseconds. */
    void observe(long now, long held, Permit.Outcome outcome);

    /** A number that somebody has chosen. */
    record Fixed(int permits) implements Capacity {

        @Override
        public boolean adapts() {
            return false;
        }

        @Override
        public void observe(long now, long held, Permit.Outcome outcome) {
            // It has nothing to learn.
        }
    }
}
