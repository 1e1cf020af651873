package dev.coppice.internal.overload;

import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.util.Nanos;
import java.util.concurrent.TimeUnit;

/**
 * Tells an overloaded gate from one that is only busy. It has no thread and reads no clock. It is written under the
 * gate's lock, and {@link #isOverloaded} may be asked without.
 *
 * <p>A queue is <i>long</i> while it is over its target length, with enough roots for that not to be chance. The gate
 * is overloaded if its queue is long for a whole interval without draining, or sooner if that already holds more than
 * a burst's worth of work. It recovers once permits come back unwanted more often than work is shed, or nothing is
 * shed for an interval.
 *
 * <p>Where deadlines bound the queue, a burst may be as long as they allow. The gate is then overloaded only if demand
 * is still above its capacity after the interval, counting those who were refused as too late, or the queue stands.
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
    /** For how long arrivals may exceed the capacity, if the deadline is far enough for their backlog. */
    private static final long LONGEST_SURGE = TimeUnit.SECONDS.toNanos(2);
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

    private final Plateau plateau = new Plateau();
    private long longSince = NEVER;
    private long grantedThen;
    private int tooLate;
    /** Since and until when a trial has refused callers as too late, which shows that the demand stays. */
    private long trialFullSince;
    private long tooLateInATrial = -INTERVAL;
    private long peak;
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

    double typicalHold() {
        return typicalHold;
    }

    boolean isUnused() {
        return firstUse == NEVER;
    }

    void noteUse(long now) {
        firstUse = now;
    }

    boolean isCold(long now) {
        return firstUse != NEVER && now - firstUse < COLD_FOR;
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
    void noteLength(Length length) {
        if (!isLong(length)) {
            longSince = NEVER;
        }
        if (length.waiters <= length.target) {
            tooLate = 0;
        }
    }

    /** Somebody has been refused, who would otherwise have made the queue longer. */
    void noteTooLate(Length length, boolean inATrial, long now) {
        if (inATrial) {
            trialFullSince = now - tooLateInATrial < INTERVAL ? trialFullSince : now;
            tooLateInATrial = now;
        }
        tooLate += length.waiters > length.target ? 1 : 0;
    }

    private boolean isLong(Length length) {
        return length.roots + tooLate >= LEAST_ROOTS && length.waiters > length.target;
    }

    /**
     * Looks at the queue, which somebody has just tried to join, and says whether the gate has become overloaded.
     *
     * @param queuedFor how long the newcomer has already waited elsewhere
     * @param remaining the time until its deadline, if it would be refused for lack of that
     */
    boolean judge(long now, PermitGate gate, Length length, long queuedFor, long remaining) {
        boolean fullInATrial = now - tooLateInATrial < INTERVAL;
        if (!isLong(length) || !(wasOverloadedWithin(INTERVAL, now) || fullInATrial
                || hasStayedLong(now, gate, length.waiters + tooLate, queuedFor, remaining))
                || (gate.source().isOnTrial() && !(fullInATrial && tooLateInATrial - trialFullSince >= INTERVAL))) {
            return false;
        }
        longSince = NEVER;
        lastShed = now;
        credit = mostCredit(gate.capacity());
        return true;
    }

    private boolean hasStayedLong(long now, PermitGate gate, int waiting, long queuedFor, long remaining) {
        long granted = gate.granted();
        if (longSince == NEVER) {
            watchFrom(now, granted);
        }
        boolean bounded = remaining != Nanos.FOREVER;
        // A server that has run out of threads keeps the rest of the queue.
        long length = waiting + (bounded && gate.pace() > 0 ? queuedFor / gate.pace() : 0);
        if (length >= peak) {
            peak = length;
            peakAt = now;
            grantedAtPeak = granted;
        }
        boolean standing = plateau.observe(waiting + gate.inUse(), queuedFor, now) && bounded;
        long elapsed = now - longSince;
        long served = granted - grantedThen;
        double stretch = Math.clamp(typicalHold / BRIEF_HOLD, 1, 4);
        boolean cold = isCold(longSince);
        boolean seeking = gate.source().isSeeking();
        // Long holds that happen to take every permit stop the queue, until the first of them end.
        double glance = Math.clamp(3 * typicalHold, (double) GLANCE, stretch * INTERVAL);
        double patience = Math.max(glance, seeking ? stretch * COLD_INTERVAL : cold ? (double) COLD_INTERVAL : 0);
        if (bounded) {
            patience = Math.max(patience, (double) Math.clamp(remaining / 2, INTERVAL, LONGEST_SURGE));
        }
        if (served == 0 || elapsed < patience) {
            return served == 0 && elapsed > STUCK;
        }
        boolean shrinking = !standing && length < (cold ? COLD_SHRUNK : SHRUNK) * peak;
        if (bounded && !standing && now - peakAt > Math.max((double) GLANCE, typicalHold)
                && elapsed < 2.0 * remaining) {
            return false;
        }
        double drain = shrinking
                ? (double) length * (now - peakAt) / Math.max(1, granted - grantedAtPeak)
                : (double) length * elapsed / served;
        if (elapsed < INTERVAL * stretch) {
            return !shrinking && drain > BURST * stretch && served > 1.5 * gate.capacity();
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
        plateau.forget();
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

    /** A queue's interactive waiters, the roots that those belong to, and how many it should have at most. */
    record Length(int waiters, int roots, int target) {}
}
