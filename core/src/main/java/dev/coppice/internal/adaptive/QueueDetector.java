package dev.coppice.internal.adaptive;

import dev.coppice.internal.util.Nanos;
import dev.coppice.internal.util.RecentMean;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Watches calls that nothing bounds, for signs of a queue behind them. It has no thread and reads no clock. While the
 * calls in flight are as many as usual and none times out, it takes no lock, and threads race for its averages.
 *
 * <ol>
 *   <li>Calls <i>pile up</i> when far more are in flight than usual. That happens to a slow downstream too.
 *   <li>Behind a queue, a call takes longer the more were in flight when it began. Otherwise it does not, and the calls
 *       that have ended so far even suggest the opposite, since the late ones among them are the quick ones.
 *   <li>A downstream that is gradually slowing down looks the same, and only a trial tells the two apart. That delays
 *       calls, so it needs a further reason: see {@link #isWorthATrial}.
 * </ol>
 */
public final class QueueDetector {
    /** A call that is quicker has stood in no queue that matters. */
    public static final long QUICK = TimeUnit.MILLISECONDS.toNanos(20);

    private static final long TICK = TimeUnit.MILLISECONDS.toNanos(10);
    private static final double SLOW_MEMORY = TimeUnit.SECONDS.toNanos(10);
    private static final double LONG_MEMORY = TimeUnit.MINUTES.toNanos(1);
    private static final double FAST_MEMORY = TimeUnit.SECONDS.toNanos(2);
    private static final int LEAST_PILE = 8;
    private static final int LEAST_IN_FLIGHT = 25;
    private static final int LEAST_CALLS = 12;
    private static final int RECENT_CALLS = 8;
    private static final int MANY_CALLS = 128;
    private static final double LEAST_CORRELATION = 0.6;
    private static final double STANDARD_ERRORS = 3.2;
    private static final double LEAST_ELASTICITY = 0.5;
    private static final double MOST_ELASTICITY = 2.5;
    private static final double GROWING = 1.1;
    private static final long LEAST_LATENCY = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long LONG_LATENCY = TimeUnit.MILLISECONDS.toNanos(750);
    /** A trial can make a call take this many times its latency. */
    private static final int TRIAL_LATENCIES = 6;
    private static final double OUTCOME_WEIGHT = 1.0 / 16;
    /** A queue that has grown to the deadline stops growing. Some calls then time out, and all come near to it. */
    private static final double SOME = 0.15;
    private static final double NEAR = 0.85;
    /** After each such trial in vain, it waits twice as long for the next. */
    private static final long LEAST_PAUSE = TimeUnit.SECONDS.toNanos(2);
    private static final long LONGEST_PAUSE = TimeUnit.MINUTES.toNanos(5);
    private static final long LESSON = TimeUnit.SECONDS.toNanos(30);

    private final RecentMean baseline = new RecentMean();
    private volatile int pileFrom = LEAST_PILE;
    private volatile boolean alert;
    private volatile long sampledAt;
    private volatile long cappedAt = -LESSON;
    private double usualInFlight;
    /** It follows the baseline up slowly, since a queue that stands becomes the usual. */
    private double lowestBaseline;
    /** The calls that have recently begun, and the time in which they did. */
    private double arrivals;
    private double arrivalTime;
    private long begunBefore;

    // Guarded by this.
    private Correlation trend = new Correlation();
    private double timeouts;
    /** The part of the time allowed that recent calls took. */
    private double timeUsed;
    private long timeout = Nanos.FOREVER;
    /** The part of the calls that were quick, of the last so many that ended in the pile. */
    private double quick;
    private int ends;
    /** Means over the latest calls of the pile: the calls in flight at their start and their end, and their time. */
    private double atStart;
    private double atEnd;
    private double latency;
    private long foundQueueAt = -LESSON;
    private long pause;
    private long pausedUntil;

    public QueueDetector(long now) {
        sampledAt = now;
    }

    public boolean isPile(int inFlight) {
        return inFlight >= pileFrom;
    }

    /** A call has been refused elsewhere, and so the pile does not grow as it would. */
    public void noteCapped(long now) {
        cappedAt = now;
    }

    /** Returns roughly when a call last ended. */
    public long lastUse() {
        return sampledAt;
    }

    /**
     * Takes in a call that has ended, and returns the trial to make, if there is to be one.
     *
     * @param inFlight how many are in flight, with this one
     * @param begun how many have ever begun
     */
    public @Nullable Trial observe(long now, Call call, int inFlight, long begun) {
        if (now - sampledAt >= TICK) {
            sample(now, call, begun);
        }
        return alert || call.timedOut || isPile(inFlight) ? examine(now, call, inFlight) : null;
    }

    private void sample(long now, Call call, long begun) {
        double elapsed = (double) (now - sampledAt);
        sampledAt = now;
        double usual = usualInFlight;
        setUsual(usual + (call.inFlight - usual)
                * Math.min(1, elapsed / (call.inFlight > usual ? SLOW_MEMORY : FAST_MEMORY)));
        double kept = Math.exp(-elapsed / SLOW_MEMORY);
        arrivals = arrivals * kept + Math.max(0, begun - begunBefore);
        arrivalTime = arrivalTime * kept + elapsed;
        begunBefore = begun;
        if (!call.timedOut && !call.explained && !isPile(call.inFlight)) {
            baseline.add(call.latency);
            double mean = (double) baseline.nanos();
            double risen = lowestBaseline * (1 + Math.min(1, elapsed / LONG_MEMORY));
            lowestBaseline = baseline.isKnown() && risen > 0 ? Math.min(risen, mean) : mean;
        }
    }

    private void setUsual(double inFlight) {
        usualInFlight = inFlight;
        pileFrom = (int) (1.25 * inFlight + 3 * Math.sqrt(inFlight)) + LEAST_PILE;
    }

    private synchronized @Nullable Trial examine(long now, Call call, int inFlight) {
        boolean slow = !call.explained && call.latency >= QUICK;
        timeouts += OUTCOME_WEIGHT * ((slow && call.timedOut ? 1 : 0) - timeouts);
        // A client may have a shorter timeout of its own, which holds for all calls unless one outlasts it.
        timeout = slow && call.timedOut ? call.latency
                : NEAR * call.latency > (double) timeout ? Nanos.FOREVER : timeout;
        double used = slow ? Math.min(1, (double) call.latency / Math.max(1, Math.min(call.allowed, timeout))) : 0;
        timeUsed += OUTCOME_WEIGHT * (used - timeUsed);
        ends = Math.min(ends + 1, MANY_CALLS);
        // An unfair lock lets a few newcomers go first. Each would hide the trend of dozens of calls that have waited.
        boolean waited = slow && call.latency >= 1.5 * (double) baseline.nanos();
        quick += ((waited ? 0 : 1) - quick) / ends;
        alert = isPile(inFlight) || timeouts > OUTCOME_WEIGHT / 2;
        if (!isPile(inFlight)) {
            trend = new Correlation();
            ends = 0;
        } else if (slow && isPile(call.inFlight)) {
            if (waited) {
                trend.add(call.inFlight, (double) call.latency);
            }
            double weight = 1.0 / Math.clamp(trend.count(), 1, RECENT_CALLS);
            atStart += weight * (call.inFlight - atStart);
            atEnd += weight * (inFlight - atEnd);
            latency += weight * (call.latency - latency);
        }
        if (!slow || inFlight < LEAST_IN_FLIGHT) {
            return null;
        }
        if (call.timedOut && timeouts > SOME && timeUsed > NEAR && now >= pausedUntil) {
            // No throughput is known, so calls are let in only while they have most of their time left.
            int permits = permits(inFlight, lowestBaseline / call.latency);
            return new Trial(permits, call.latency * 3 / 5, call.latency, (long) lowestBaseline, inFlight);
        }
        if (!risesWithConcurrency(now) || !isWorthATrial(now, call.allowed)) {
            return null;
        }
        int permits = permits(atStart, baseline.nanos() / latency);
        return new Trial(permits, (long) (permits * latency / atStart), (long) latency, baseline.nanos(), inFlight);
    }

    /** Where most calls are quick, as cache hits are, a limit would refuse more of those than it could save. */
    private boolean risesWithConcurrency(long now) {
        return trend.count() >= LEAST_CALLS && quick < 0.5 && latency >= Math.max(LEAST_LATENCY, 2 * baseline.nanos())
                && trend.coefficient() >= Math.max(LEAST_CORRELATION, STANDARD_ERRORS / Math.sqrt(trend.count()))
                && trend.elasticity() >= LEAST_ELASTICITY && trend.elasticity() <= MOST_ELASTICITY
                && (atEnd > GROWING * atStart || now - cappedAt < LEAST_PAUSE);
    }

    /**
     * During a call in a queue, {@link #atStart} calls end and {@link #atEnd} begin. A trial is worth its delay if
     * twice as many begin as end, or more than usual do, or there was a queue lately, or the deadline leaves room.
     */
    private boolean isWorthATrial(long now, long allowed) {
        double usualArrivals = arrivals / Math.max(1, arrivalTime) * latency;
        return atEnd >= 2 * atStart + 2 * Math.sqrt(atStart)
                || atEnd >= 1.3 * usualArrivals + 3 * Math.sqrt(usualArrivals)
                || now - Math.max(foundQueueAt, cappedAt) < LESSON
                || (latency >= LONG_LATENCY && TRIAL_LATENCIES * latency <= (double) allowed);
    }

    /** By Little's law, with a margin. It is at most half of the calls, or it would show nothing. */
    private static int permits(double calls, double partNeeded) {
        return (int) Math.round(Math.min(AdaptiveCapacity.withMargin(calls * partNeeded), 0.5 * calls + 2));
    }

    long baseline() {
        return baseline.nanos();
    }

    /** Returns how long the latest calls of the pile took. */
    synchronized long latency() {
        return (long) latency;
    }

    /** Watches afresh, after a limit that has found a queue or has not, from that many calls in flight. */
    synchronized void restart(long now, Verdict verdict, int inFlight) {
        trend = new Correlation();
        timeouts = 0;
        timeUsed = 0;
        ends = 0;
        if (verdict == Verdict.NO_QUEUE) {
            pause = now - pausedUntil > LONGEST_PAUSE || pause == 0 ? LEAST_PAUSE : Math.min(2 * pause, LONGEST_PAUSE);
            pausedUntil = now + pause;
            setUsual(Math.max(usualInFlight, inFlight));
        } else if (verdict == Verdict.QUEUE) {
            foundQueueAt = now;
            pause = 0;
            setUsual(Math.min(usualInFlight, inFlight));
        }
    }

    /** What a limit has shown. */
    enum Verdict { QUEUE, NO_QUEUE, NOTHING }

    /**
     * A call that has ended. Times are nanoseconds.
     *
     * @param inFlight how many were in flight when it began, with itself
     * @param allowed how long it could have taken
     * @param explained whether another gate accounts for most of its time
     */
    public record Call(int inFlight, long latency, long allowed, boolean timedOut, boolean explained) {}

    /**
     * A limit to try.
     *
     * @param hold how long a call should take under it
     * @param latency how long calls take without it
     * @param baseline how long they took before
     * @param inFlight how many are in flight without it
     */
    public record Trial(int permits, long hold, long latency, long baseline, int inFlight) {}
}
