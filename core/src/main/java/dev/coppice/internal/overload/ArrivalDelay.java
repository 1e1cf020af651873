package dev.coppice.internal.overload;

import dev.coppice.Priority;
import dev.coppice.internal.gate.Requester;
import java.util.concurrent.TimeUnit;

/**
 * Watches how long work has waited for a thread by the time it asks to be admitted. It is the last resort, for a queue
 * that no gate accounts for: that of routes too light to be blamed, or of a server whose threads are all blocked. It
 * reads no clock. Threads race for its fields, which can only move the moment when shedding starts or stops.
 */
final class ArrivalDelay {

    private static final long LATE = TimeUnit.MILLISECONDS.toNanos(250);
    /** For how long even the luckiest must be late, and for how long none may have been shed before that is over. */
    private static final long INTERVAL = TimeUnit.SECONDS.toNanos(2);
    private static final long COLD_FOR = TimeUnit.SECONDS.toNanos(5);
    private static final long NEVER = -1;

    private volatile long first = NEVER;
    private volatile long lateSince = NEVER;
    private volatile long lastLate;
    private volatile long shedUntil;

    /** Records an arrival, and returns true if it is to be shed. */
    boolean sheds(Requester root, long now) {
        if (first == NEVER) {
            first = now;
        }
        if (root.queuedFor() < LATE) {
            if (lateSince != NEVER) {
                lateSince = NEVER;
            }
            return false;
        }
        long since = lateSince;
        if (since == NEVER || now - lastLate > INTERVAL / 2) { // A pause of the whole process is no overload.
            since = now;
            lateSince = now;
        }
        lastLate = now;
        if (now >= shedUntil && (now - since < INTERVAL || now - first < COLD_FOR)) {
            return false;
        }
        shedUntil = now + INTERVAL;
        return root.priority() != Priority.CRITICAL;
    }
}
