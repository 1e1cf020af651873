package dev.coppice.internal.overload;

import java.util.concurrent.TimeUnit;

/**
 * Sees that a gate's callers stay level because they have all of the server's threads, on a server that does not say
 * how long the other requests have waited for one. It is guarded by the gate's lock, and reads no clock.
 */
final class Plateau {
    private static final double BAND = 0.03;
    private static final long LEAST_LENGTH = TimeUnit.MILLISECONDS.toNanos(750);
    private static final long MEASURED_WAIT = TimeUnit.MILLISECONDS.toNanos(50);

    private int level;
    private long since;
    /** How many more of its callers came without a wait for their thread than with one. */
    private int unmeasured;

    /** Takes in a newcomer, and returns true if the callers have been level for a while. */
    boolean observe(int callers, long queuedFor, long now) {
        if (Math.abs(callers - level) > BAND * level) {
            level = callers;
            since = now;
            unmeasured = 0;
        }
        unmeasured += queuedFor < MEASURED_WAIT ? 1 : -1;
        return now - since >= LEAST_LENGTH && unmeasured > 0;
    }

    void forget() {
        level = 0;
    }
}
