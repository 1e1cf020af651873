package dev.coppice.internal.gate;

import java.util.concurrent.TimeUnit;

/**
 * Measures how fast callers come while a queue first forms. None has been refused or has given up by then, so none is a
 * retry. It is written under the gate's lock, but for a refusal at admission, which can only make one figure inexact.
 */
final class Onset {

    /** A client that has waited for longer may have sent its request again. */
    private static final long PATIENCE = TimeUnit.SECONDS.toNanos(1);
    /** After this long without trouble, no retries are left. */
    private static final long QUIET = TimeUnit.SECONDS.toNanos(10);
    private static final int LEAST_CALLERS = 8;

    private long queuedAt;
    private int callers;
    private volatile long troubleAt = -QUIET;
    private volatile double rate;

    void noteQueued(boolean first, long now) {
        if (first) {
            queuedAt = now;
            callers = 0;
        } else if (++callers >= LEAST_CALLERS && now - queuedAt > PATIENCE) {
            noteTrouble(now);
        }
    }

    /** A caller has gone without a permit, or may have. */
    void noteTrouble(long now) {
        if (now - troubleAt >= QUIET) {
            rate = callers < LEAST_CALLERS ? 0 : callers * 1e9 / Math.max(1, now - queuedAt);
        }
        troubleAt = now;
    }

    /** Returns the callers a second at the start of the last trouble, or zero if too few came before it. */
    double rate() {
        return rate;
    }
}
