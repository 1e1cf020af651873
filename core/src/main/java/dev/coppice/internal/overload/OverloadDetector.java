package dev.coppice.internal.overload;

import dev.coppice.internal.gate.FairQueue;
import dev.coppice.internal.timer.Timers;
import java.util.concurrent.TimeUnit;

/**
 * Tells an overloaded gate from one that is only busy. It has no thread and reads no clock. It is written under the
 * gate's lock, and {@link #isOverloaded} may be asked without.
 *
 * <p>A queue is <i>long</i> while it is over its target length, with enough roots for that not to be chance. The gate
 * is overloaded if its queue is long for a whole interval without draining, or sooner if that already holds more than
 * a burst's worth of work. It recovers once permits come back unwanted more often than work is shed, or nothing is
 * shed for an interval.
 */
final class OverloadDetector {

    private static final int LEAST_ROOTS = 25;
    /** A wait that nobody minds, however many permits come back in it. */
    private static final long HARMLESS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long INTERVAL = TimeUnit.MILLISECONDS.toNanos(1250);
    private static final long GLANCE = INTERVAL / 5;
    /** The work in a queue that is no burst any more: while the queue grows, and while it shrinks. */
    private static final long BURST = TimeUnit.MILLISECONDS.toNanos(1500);
    private static final long LONGEST_BURST = TimeUnit.SECONDS.toNanos(2);
    /** While classes load and connections open, everything is slow, and soon catches up. */
    private static final long COLD_FOR = TimeUnit.SECONDS.toNanos(5);
    private static final long COLD_INTERVAL = TimeUnit.SECONDS.toNanos(3);
    /** Without a permit coming back there is no pace to go by. It may be a pause, or the first of some long holds. */
    private static final long STUCK = TimeUnit.SECONDS.toNanos(5);
    private static final double SHRUNK = 0.85;
    private static final double COLD_SHRUNK = 0.95;
    private static final int LEAST_CREDIT = 16;
    private static final long NEVER = -1;
    /** Holds that are longer than this stretch all of those times, up to four times. */
    private static final long BRIEF_HOLD = TimeUnit.MILLISECONDS.toNanos(350);
    private static final double HOLD_MEMORY = TimeUnit.SECONDS.toNanos(10);

    private volatile long firstUse = NEVER;
    private volatile long lastShed = NEVER;
    private volatile int credit;
    // Written without the lock, so a hold may go unheard.
    /** The length of the hold that a permit is likeliest to be in: a few long ones among many brief ones count. */
    private volatile double typicalHold;
    private volatile double timeHeld;

    private long longSince = NEVER;
    private long grantedThen;
    private int peak;
    private long peakAt;
    private long grantedAtPeak;

    void noteHold(long held, int permits) {
        double known = timeHeld;
        double total = Math.min(known + held, Math.max((double) held, permits * HOLD_MEMORY));
        double before = typicalHold;
        if (held > 0) {
            timeHeld = total;
            typicalHold = before + (held - before) * held / total;
        }
    }

    void noteUse(Timers clock) {
        if (firstUse == NEVER) {
            firstUse = clock.now();
        }
    }

    /** Whether it is worth reading the clock, to ask {@link #isOverloaded}. */
    boolean mayBeOverloaded() {
        return credit > 0;
    }

    boolean isOverloaded(long now) {
        return credit > 0 && now - lastShed < INTERVAL;
    }

    boolean wasOverloadedWithin(long span, long now) {
        return lastShed != NEVER && now - lastShed < span;
    }

    /** Somebody has left the queue. */
    void noteLength(FairQueue queue, int permits) {
        if (!isLong(queue, permits)) {
            longSince = NEVER;
        }
    }

    private static boolean isLong(FairQueue queue, int permits) {
        return queue.interactiveGroups() >= LEAST_ROOTS && queue.interactive() > SheddingPolicy.targetLength(permits);
    }

    /**
     * Looks at the queue, which somebody has just joined, and says whether the gate has become overloaded.
     *
     * @param queuedFor how long the newcomer has already waited elsewhere
     * @param seeking whether the gate may be about to get more permits
     */
    boolean judge(long now, FairQueue queue, int permits, long granted, long queuedFor, boolean seeking) {
        if (!isLong(queue, permits) || !(wasOverloadedWithin(INTERVAL, now)
                || hasStayedLong(now, queue.interactive(), permits, granted, queuedFor, seeking))) {
            return false;
        }
        longSince = NEVER;
        lastShed = now;
        credit = mostCredit(permits);
        return true;
    }

    private boolean hasStayedLong(long now, int length, int permits, long granted, long queuedFor, boolean seeking) {
        if (longSince == NEVER) {
            watchFrom(now, granted);
        }
        if (length >= peak) {
            peak = length;
            peakAt = now;
            grantedAtPeak = granted;
        }
        long elapsed = now - longSince;
        long served = granted - grantedThen;
        double stretch = Math.clamp(typicalHold / BRIEF_HOLD, 1, 4);
        boolean cold = firstUse != NEVER && longSince - firstUse < COLD_FOR;
        // Long holds that happen to take every permit stop the queue, until the first of them end.
        double glance = Math.clamp(3 * typicalHold, (double) GLANCE, stretch * INTERVAL);
        double patience = Math.max(glance, seeking ? stretch * COLD_INTERVAL : cold ? (double) COLD_INTERVAL : 0);
        if (served == 0 || elapsed < patience) {
            return served == 0 && elapsed > STUCK;
        }
        boolean shrinking = length < (cold ? COLD_SHRUNK : SHRUNK) * peak;
        double drain = shrinking
                ? (double) length * (now - peakAt) / Math.max(1, granted - grantedAtPeak)
                : (double) length * elapsed / served;
        if (elapsed < INTERVAL * stretch) {
            return !shrinking && drain > BURST * stretch && served > 1.5 * permits;
        }
        double target = Math.max((double) HARMLESS, typicalHold);
        if (shrinking ? drain > LONGEST_BURST * stretch : drain + queuedFor > target) {
            return true;
        }
        watchFrom(now, granted);
        return false;
    }

    private void watchFrom(long now, long granted) {
        longSince = now;
        grantedThen = granted;
        peak = 0;
    }

    /** Work has been shed, or would have been. */
    void noteShed(long now, int permits) {
        lastShed = now;
        int before = credit;
        credit = Math.min(before + 1, mostCredit(permits));
    }

    /** A permit has come back that nobody was waiting for. */
    void noteUnwanted(long now) {
        int before = credit;
        credit = isOverloaded(now) ? before - 1 : 0;
    }

    /** All permits may come back together, and the next arrivals be just behind them. */
    private static int mostCredit(int permits) {
        return Math.max(LEAST_CREDIT, 4 * permits);
    }
}
