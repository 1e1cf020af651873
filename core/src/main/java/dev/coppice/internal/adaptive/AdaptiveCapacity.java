package dev.coppice.internal.adaptive;

import dev.coppice.internal.gate.Capacity;
import dev.coppice.internal.timer.Timers;
import dev.coppice.spi.Permit;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Finds the permits from latency, for a downstream whose queue cannot be seen. It aims at the calls in flight that its
 * throughput would need at the unloaded latency, and a little more.
 *
 * <ol>
 *   <li>While callers wait and latency stays at the baseline, it doubles.
 *   <li>Otherwise it takes what is needed, a margin, and {@link #EXTRA}. The margin finds spare capacity. The extra
 *       weighs more with a small limit than with a large one, so replicas end up with equal shares.
 *   <li>The baseline is measured in a <i>dip</i> to below what is needed, which drains the downstream's queue. A dip
 *       deepens until latency stops falling. A limit that is not full never dips.
 *   <li>One replica cannot drain a queue that many share. So dips are <i>aligned</i>: they start at multiples of a
 *       period on the wall clock. A jump in latency starts one at once, but a higher baseline from that is <i>in
 *       doubt</i> until an aligned dip, which then comes sooner and goes deeper.
 *   <li>If a dip finds a settled baseline much too low, the downstream has become slower. The permits <i>leap</i> to
 *       what the earlier throughput now takes, and double from there.
 *   <li>A downstream that keeps saying it is overloaded sets a <i>wall</i>, which gives way again ever faster.
 * </ol>
 */
public final class AdaptiveCapacity implements Capacity {

    private static final int FIRST = 16;
    private static final int EXTRA = 2;
    private static final double LEAST_MARGIN = 0.25;
    private static final double DIP = 0.75;
    private static final double DEEP_DIP = 0.25;
    private static final double JUMP = 0.7;
    /** Latency that its own doubling has raised this much shows that it has a large part of the downstream. */
    private static final double KNEE = 1.4;
    /** A dip that finds this much more than the baseline has found no mere queue of other replicas. */
    private static final double SLOWER = 1.6;
    /** For this long after it has doubled, other replicas may still be doubling. */
    private static final long SETTLING = TimeUnit.SECONDS.toNanos(5);
    private static final double LONGEST_LEAP = 3;
    /** Each period is a multiple of this, so replicas with different periods still share their dips. */
    private static final long PERIOD_IN_DOUBT = TimeUnit.MILLISECONDS.toNanos(2500);
    private static final int PERIOD_IN_MEASUREMENTS = 20;
    private static final double BRIEF_CALL = TimeUnit.MILLISECONDS.toNanos(350);
    /** Up to this spread, a few calls are enough for a measurement. */
    private static final double STEADY = 0.5;
    /** For how long one step of a dip may go on. */
    private static final long LEAST_STEP = TimeUnit.SECONDS.toNanos(2);
    private static final int STEP_IN_MEASUREMENTS = 12;
    /** A stray 503 says nothing of capacity. It takes five in a row, or over a quarter of recent calls. */
    private static final double SIGNAL_WEIGHT = 1.0 / 16;
    private static final double ENOUGH_SIGNALS = 0.25;
    private static final int CALM_BEFORE_WALL_GIVES = 3;

    private final Latencies latencies = new Latencies();
    private final long wallClockOffset;
    private int ceiling;
    private int permits;
    private volatile long baseline;

    private boolean doubling = true;
    /** Whether the baseline may include a queue that other replicas keep up. */
    private boolean inDoubt = true;
    /** The latency of the last few calls. */
    private double recent;
    /** Whether the last dip has found the downstream slower. */
    private boolean leapt;
    private boolean hasDipped;
    private long doubledAt = -SETTLING;
    private boolean full;
    private boolean justDipped;
    private int measurementsAtBaseline;
    private Latencies.@Nullable Measurement last;
    private @Nullable Dip dip;
    private long nextDip;
    private int wall = Integer.MAX_VALUE;
    private double signals;
    private int calm;

    /** Makes the policy, with the gate's {@link #wallClockOffset}. */
    public AdaptiveCapacity(int ceiling, long wallClockOffset) {
        this.ceiling = ceiling;
        this.wallClockOffset = wallClockOffset;
        this.permits = Math.min(FIRST, ceiling);
    }

    /** Makes one that goes on from permits which are known to be about right. */
    static AdaptiveCapacity resuming(int permits, long baseline, int ceiling, long wallClockOffset, long now) {
        AdaptiveCapacity resumed = new AdaptiveCapacity(ceiling, wallClockOffset);
        resumed.setPermits(permits);
        resumed.baseline = baseline;
        resumed.doubling = false;
        resumed.inDoubt = false;
        resumed.planDip(now);
        return resumed;
    }

    static double withMargin(double needed) {
        return needed * (1 + LEAST_MARGIN) + EXTRA;
    }

    /** Returns what has to be added to {@code clock} to get the time since the epoch. */
    public static long wallClockOffset(Timers clock) {
        return TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis()) - clock.now();
    }

    @Override
    public int permits() {
        return permits;
    }

    @Override
    public Capacity resized(int newCeiling) {
        ceiling = newCeiling;
        setPermits(permits);
        return this;
    }

    @Override
    public boolean adapts() {
        return true;
    }

    @Override
    public long baseline() {
        return baseline;
    }

    @Override
    public boolean isSeeking() {
        boolean mayGrow = permits < ceiling && (permits < wall || calm >= CALM_BEFORE_WALL_GIVES);
        if (!inDoubt && recent > 2.0 * baseline) {
            return false;
        }
        return dip != null || (mayGrow && (doubling || !full || justDipped || measurementsAtBaseline > 0));
    }

    @Override
    public void observe(long now, long held, long latency, Permit.Outcome outcome, int inUse, int waiting) {
        boolean signal = outcome == Permit.Outcome.OVERLOADED;
        boolean failed = outcome == Permit.Outcome.FAILED;
        if (outcome != Permit.Outcome.IGNORED) {
            signals += SIGNAL_WEIGHT * ((signal ? 1 : 0) - signals);
        }
        if (signal && signals > ENOUGH_SIGNALS) {
            hitWall(inUse);
        }
        latencies.noteEnd(now, waiting > 0 && inUse <= permits ? inUse : inUse - 1);
        if (signal || outcome == Permit.Outcome.IGNORED || (failed && latency < baseline / 2)) {
            return;
        }
        recent += SIGNAL_WEIGHT * (latency - recent);
        if (dip instanceof Dip under && !failed) { // Calls may have become much slower than it has allowed for.
            under.giveUpAt = Math.max(under.giveUpAt, under.stepAt + STEP_IN_MEASUREMENTS * latency);
        }
        if (now >= nextDip) {
            dipIfUseful(now);
        }
        latencies.rough = doubling && waiting > permits;
        if (latencies.add(now, held, latency, failed, inUse, waiting, permits)
                instanceof Latencies.Measurement measured) {
            if (dip instanceof Dip under) {
                judgeDip(under, measured, now);
            } else {
                cruise(measured, now);
            }
        }
    }

    /** Calls that hang can hold all of a dip's permits. */
    @Override
    public void keepTime(long now) {
        if (dip instanceof Dip under && now > under.giveUpAt) {
            dip = null;
            inDoubt = false;
            if (!under.aligned) {
                baseline = (long) under.before.mean(); // Or the same jump would start the same dip again.
            }
            planDip(now);
            setPermits(under.before.inUse());
            latencies.restart();
        }
    }

    private void beginStep(Dip under, long now) {
        under.stepAt = now;
        under.giveUpAt = now + (long) Math.max((double) LEAST_STEP, STEP_IN_MEASUREMENTS * latencies.usualTime());
    }

    private void cruise(Latencies.Measurement measured, long now) {
        last = measured;
        justDipped = false;
        full = measured.full();
        noteBaseline(measured);
        if (wall < ceiling && ++calm >= CALM_BEFORE_WALL_GIVES) {
            wall += 1 << Math.min(calm - CALM_BEFORE_WALL_GIVES, 20);
        }
        double target = target(measured);
        boolean wasDoubling = doubling;
        double tolerance = margin(measured) / 2 + (doubling ? 3 * measured.error() : 0);
        measurementsAtBaseline = full && measured.mean() <= baseline * (1 + tolerance) ? measurementsAtBaseline + 1 : 0;
        doubling = full ? measurementsAtBaseline >= (doubling ? 1 : 2) : doubling;
        if (!full) {
            boolean queueing = measured.mean() > baseline * (1 + margin(measured) + 2 * measured.error());
            inDoubt &= queueing;
            doubling &= !queueing;
            setPermits(Math.max(queueing ? Math.min(permits, FIRST) : permits, target));
        } else if (measured.failed() == 1 && (doubling || target > permits)) {
            doubling = false; // Timeouts all take the same time, however long the queue is.
            setPermits(Math.min(target, Math.max(permits, FIRST)));
        } else if (doubling) {
            doubledAt = now;
            setPermits(2.0 * permits);
        } else if (wasDoubling && (leapt || (!inDoubt && !hasDipped))
                && measured.mean() > KNEE * baseline && measured.failed() < 0.5) {
            leapt = false;
            inDoubt = false;
            planDip(now);
            setPermits(target);
        } else if (wasDoubling || hasJumped(measured, target, now)) {
            startDip(measured, false, now);
        } else {
            setPermits(target);
        }
    }

    private boolean isSettled(long now) {
        return !inDoubt && now - doubledAt > SETTLING;
    }

    /** In a small limit, the extra permits hide a jump, so the latency itself has to show it. */
    private boolean hasJumped(Latencies.Measurement measured, double target, long now) {
        return target * (1 + measured.error()) < JUMP * permits || (isSettled(now) && target < permits - 1
                && measured.mean() > (SLOWER + margin(measured)) * baseline);
    }

    /** Outside a dip, latency shows only that the baseline is no higher, unless there are too few calls to queue. */
    private void noteBaseline(Latencies.Measurement measured) {
        long known = baseline;
        if (known == 0) {
            baseline = (long) measured.mean();
        } else if (!measured.full() && measured.inUse() < FIRST && measured.resembles((double) known)) {
            baseline = (long) ((3 * known + measured.mean()) / 4);
        } else {
            baseline = Math.min(known, (long) (measured.mean() * (1 + 2 * measured.error())));
        }
    }

    /** Where latencies vary, the baseline is rougher, and a downstream needs a longer queue to stay busy. */
    private double margin(Latencies.Measurement measured) {
        return Math.clamp(measured.spread() / 2, baseline > BRIEF_CALL ? LEAST_MARGIN / 2 : LEAST_MARGIN, 1);
    }

    private double target(Latencies.Measurement measured) {
        return measured.neededAt((double) baseline) * (1 + margin(measured)) + EXTRA;
    }

    private void dipIfUseful(long now) {
        boolean onTime = now - nextDip < Math.max(PERIOD_IN_DOUBT / 10.0, latencies.usualTime());
        planDip(now);
        if (onTime && full && last instanceof Latencies.Measurement before && (dip == null || !dip.aligned)
                && (!doubling || (inDoubt && wouldDipBriefly(before)))
                && !(permits == wall && before.resembles((double) baseline))) {
            startDip(before, true, now);
        }
    }

    /** Doubling has met no queue, so it pauses only for a dip that a healthy service's callers can wait out. */
    private boolean wouldDipBriefly(Latencies.Measurement before) {
        return latencies.usualTime() < BRIEF_CALL && before.spread() < STEADY;
    }

    private void planDip(long now) {
        long period = PERIOD_IN_DOUBT;
        while (!inDoubt && (period == PERIOD_IN_DOUBT || period < PERIOD_IN_MEASUREMENTS * latencies.usualTime())) {
            period *= 2;
        }
        nextDip = now + period - Math.floorMod(now + wallClockOffset, period);
    }

    private void startDip(Latencies.Measurement before, boolean aligned, long now) {
        double needed = before.neededAt((double) baseline);
        dip = new Dip(before, aligned, doubling || (aligned && measurementsAtBaseline > 0));
        beginStep(dip, now);
        doubling = false;
        // From two permits to one would cost half of the throughput.
        double least = Math.max(before.inUse() / 3, Math.min(2, needed / DIP));
        setPermits(Math.floor(aligned && inDoubt ? needed * DEEP_DIP : Math.max(needed * DIP, least)));
        latencies.restart();
    }

    private void judgeDip(Dip under, Latencies.Measurement measured, long now) {
        boolean first = under.steps++ == 0;
        boolean confirmed = measured.resembles((double) baseline);
        boolean fell = measured.mean() < under.latency && !measured.resembles(under.latency);
        boolean timingOut = measured.failed() > 0.5 && measured.mean() > 2.0 * baseline;
        under.latency = first ? measured.mean() : Math.min(under.latency, measured.mean());
        if (permits > 1 && measured.full() && (timingOut || (fell && !(first && confirmed)))) {
            beginStep(under, now);
            setPermits(Math.floor(permits / 2.0));
            return;
        }
        long known = baseline;
        boolean rose = !confirmed && under.latency > known;
        boolean slower = rose && isSettled(now) && !timingOut && under.latency > SLOWER * known;
        leapt = slower;
        hasDipped = true;
        if (confirmed) {
            baseline = (long) ((known + under.latency) / 2);
        } else if (!rose || inDoubt || !under.aligned || slower) {
            baseline = (long) under.latency;
        }
        inDoubt = under.aligned ? rose && !inDoubt && !slower : rose || inDoubt;
        planDip(now);
        dip = null;
        justDipped = true;
        doubling = confirmed && under.wasDoubling;
        measurementsAtBaseline = rose && !under.aligned ? 1 : 0;
        double earlier = timingOut ? 0 : under.before.inUse();
        if (slower) {
            // It has become slower, so the same throughput takes more calls in flight.
            doubling = true;
            setPermits(earlier * Math.min(LONGEST_LEAP, under.latency / known));
        } else {
            setPermits(Math.min(target(under.before), Math.max(earlier, target(measured))));
        }
    }

    /** The refused call was one too many. Those that were refused with it each come back with one fewer in flight. */
    private void hitWall(int inUse) {
        wall = Math.max(1, Math.min(wall, inUse - 1));
        calm = 0;
        doubling = false;
        setPermits(permits);
    }

    private void setPermits(double wanted) {
        permits = Math.clamp(Math.round(wanted), 1, Math.min(ceiling, wall));
    }

    /** A dip that is under way. */
    private static final class Dip {
        final Latencies.Measurement before;
        final boolean aligned;
        final boolean wasDoubling;
        /** The lowest of its steps. A higher one means that other replicas have ended theirs. */
        double latency;
        int steps;
        long stepAt;
        long giveUpAt;

        Dip(Latencies.Measurement before, boolean aligned, boolean wasDoubling) {
            this.before = before;
            this.aligned = aligned;
            this.wasDoubling = wasDoubling;
            this.latency = before.mean();
        }
    }
}
