package dev.coppice.internal.adaptive;

import dev.coppice.internal.gate.Capacity;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.spi.Permit;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The permits of a limit that nobody has asked for. They are unbounded, until a {@link QueueDetector} suspects a queue.
 *
 * <ol>
 *   <li>In a <i>trial</i>, it lets fewer calls run, and the others wait. If that does not lower their latency, what
 *       they call is slow and not overloaded, and it opens again.
 *   <li>If it does, an {@link AdaptiveCapacity} takes over, until nobody has been refused for a while.
 *   <li>While every call of a trial times out, the backlog may be of calls whose callers have left. It lets very few
 *       through until one succeeds, and then opens, to look afresh.
 *   <li>It also opens if no call ends, since those in flight may be waiting for those in its queue.
 * </ol>
 */
public final class AutomaticCapacity implements Capacity {
    /** After this time a caller goes past the limit, in case those who hold its permits are waiting for it. */
    public static final long LONGEST_WAIT = TimeUnit.SECONDS.toNanos(10);

    private static final int CEILING = 100_000;
    private static final int LEAST_CALLS = 8;
    private static final double FALLEN = 0.75;
    private static final long LEAST_ROUND = TimeUnit.SECONDS.toNanos(1);
    private static final long LEAST_STALL = TimeUnit.SECONDS.toNanos(2);
    private static final int STALL_IN_LATENCIES = 3;
    private static final long CALM = TimeUnit.SECONDS.toNanos(5);
    private static final long NEVER = -1;

    private final QueueDetector detector;
    private final LongSupplier refusals;
    private final long wallClockOffset;

    private volatile boolean limiting;
    private volatile @Nullable AdaptiveCapacity adaptive;
    private QueueDetector.@Nullable Trial trial;
    private int permits = PermitGate.MAX_PERMITS;
    private long beganAt;
    private long lastEnd;
    private long longestHold;
    private long refused;
    private long refusedAt;
    // Of the trial's present round.
    private long roundStart;
    private double timeInFlight;
    private int completed;
    private long quickest;
    private boolean timedOut;
    private boolean repeated;
    private boolean draining;

    /** Makes one that is open. {@code refusals} counts those of its gate. */
    public AutomaticCapacity(QueueDetector detector, LongSupplier refusals, long wallClockOffset) {
        this.detector = detector;
        this.refusals = refusals;
        this.wallClockOffset = wallClockOffset;
    }

    /** Any thread may ask. */
    public boolean isLimiting() {
        return limiting;
    }

    /** Begins a trial, unless it is limiting already. */
    public void begin(QueueDetector.Trial next, long now) {
        if (!limiting) {
            limiting = true;
            trial = next;
            permits = next.permits();
            beganAt = now;
            lastEnd = now;
            longestHold = next.latency();
            draining = false;
            repeated = false;
            beginRound(NEVER);
        }
    }

    private void beginRound(long start) {
        roundStart = start;
        timeInFlight = 0;
        completed = 0;
        quickest = Long.MAX_VALUE;
        timedOut = false;
    }

    /** A call has ended that began while it was open. */
    public void noteEarlierCall(long held, long now) {
        if (roundStart == NEVER) {
            lastEnd = now;
        }
        longestHold = Math.max(longestHold, held);
        keepTime(now);
    }

    /** Ends a trial, because another gate has taken the queue over. */
    public void giveWay(long now) {
        if (trial != null) {
            open(now, QueueDetector.Verdict.NOTHING, 0);
        }
    }

    private void open(long now, QueueDetector.Verdict verdict, int inFlight) {
        detector.restart(now, verdict, inFlight);
        trial = null;
        adaptive = null;
        permits = PermitGate.MAX_PERMITS;
        limiting = false;
    }

    @Override
    public void observe(long now, long held, long latency, Permit.Outcome outcome, int inUse, int waiting) {
        if (adaptive instanceof AdaptiveCapacity found) {
            found.observe(now, held, latency, outcome, inUse, waiting);
            longestHold = Math.max(held, longestHold - longestHold / 16);
            if (refused != refusals.getAsLong()) {
                refused = refusals.getAsLong();
                refusedAt = now;
            } else if (waiting == 0 && now - refusedAt > CALM) {
                open(now, QueueDetector.Verdict.QUEUE, inUse);
            }
        } else if (trial instanceof QueueDetector.Trial under) {
            if (roundStart == NEVER) {
                roundStart = now - held;
                lastEnd = roundStart;
            }
            timeInFlight += (double) Math.min(inUse, permits) * Math.max(0, now - lastEnd);
            if (outcome == Permit.Outcome.SUCCEEDED) {
                completed++;
                quickest = Math.min(quickest, held);
            }
            timedOut |= outcome == Permit.Outcome.FAILED;
            judge(under, now, inUse);
        }
        lastEnd = Math.max(lastEnd, now);
    }

    /** The latency is that by Little's law, because the calls that end first are the quick ones. */
    private void judge(QueueDetector.Trial under, long now, int inUse) {
        long without = Math.max(under.latency(), detector.latency());
        if (draining && completed > 0) {
            open(now, QueueDetector.Verdict.QUEUE, inUse);
        } else if (completed >= LEAST_CALLS && timeInFlight / completed < FALLEN * without) {
            trial = null;
            refusedAt = now;
            // What it calls may also have become slower.
            long baseline = quickest > 1.1 * Math.min(under.hold(), 2 * under.baseline()) ? quickest : under.baseline();
            adaptive = AdaptiveCapacity.resuming(permits, baseline, CEILING, wallClockOffset, now);
        } else if (now - roundStart > Math.max((double) LEAST_ROUND, 1.25 * without)) {
            if (completed == 0 && timedOut) {
                draining = true;
                permits = Math.max(2, permits / 4);
                beginRound(now);
            } else if (timedOut && !repeated) { // The backlog may have only just cleared.
                repeated = true;
                beginRound(now);
            } else if (completed >= LEAST_CALLS || timeInFlight / Math.max(1, completed) >= FALLEN * without) {
                open(now, QueueDetector.Verdict.NO_QUEUE, under.inFlight());
            }
        }
    }

    @Override
    public void keepTime(long now) {
        if (limiting && now - lastEnd > Math.max(LEAST_STALL, STALL_IN_LATENCIES * longestHold)) {
            open(now, QueueDetector.Verdict.NOTHING, 0);
        } else if (trial instanceof QueueDetector.Trial under && roundStart == NEVER && now - beganAt > LONGEST_WAIT) {
            open(now, QueueDetector.Verdict.NO_QUEUE, under.inFlight()); // Those who go past it would keep it full.
        } else if (adaptive instanceof AdaptiveCapacity found) {
            found.keepTime(now);
        }
    }

    @Override
    public int permits() {
        return adaptive instanceof AdaptiveCapacity found ? found.permits() : permits;
    }

    @Override
    public Capacity resized(int to) {
        throw new UnsupportedOperationException("An automatic limit has no size to choose.");
    }

    @Override
    public boolean adapts() {
        return true;
    }

    @Override
    public long baseline() {
        return adaptive instanceof AdaptiveCapacity found ? found.baseline() : detector.baseline();
    }

    @Override
    public boolean isOnTrial() {
        return adaptive == null;
    }

    @Override
    public long expectedHold() {
        return trial instanceof QueueDetector.Trial under ? under.hold() : 0;
    }
}
