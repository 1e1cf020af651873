package dev.coppice.internal.gate;

import dev.coppice.internal.util.TimeSum;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/**
 * Times how long a gate's permits are held. Two readings of the clock cost more than the rest of an uncontended call,
 * so while permits go out faster than one in {@link #CHEAP_GAP}, one in {@link #ONE_IN} stands for the others.
 *
 * <p>Whether a permit is timed is settled before its work begins, so the totals are not biased. Threads race for the
 * fields that settle it, which can only move the moment when sampling starts or stops.
 */
final class HoldTimer {

    private static final long CHEAP_GAP = TimeUnit.MICROSECONDS.toNanos(10);
    private static final int ONE_IN = 256;
    /** Over this many permits, the rate is measured. */
    private static final int STRETCH = 1024;
    /** Multiples of the golden ratio spread evenly, and keep in step with no pattern in the calls. */
    private static final long GOLDEN = 0x9E3779B97F4A7C15L;

    private final LongAdder count = new LongAdder();
    private final TimeSum time = new TimeSum();
    private volatile boolean maySample;
    private volatile boolean sampling;
    /** When the stretch began or, while sampling, when the last sample did. */
    private volatile long since;

    HoldTimer(long now, boolean maySample) {
        this.maySample = maySample;
        this.since = now;
    }

    /** For how many permits the gate's {@code number}th stands. With zero it is not timed. */
    int weightOf(long number) {
        if (!sampling) {
            return 1;
        }
        return (number * GOLDEN) >>> (Long.SIZE - Integer.numberOfTrailingZeros(ONE_IN)) == 0 ? ONE_IN : 0;
    }

    /** If sampling must stop, it does so at the next sample. */
    void allowSampling(boolean allowed) {
        maySample = allowed;
    }

    boolean isSampling() {
        return sampling;
    }

    void start(GatePermit.Timed permit, int weight, long number, long now) {
        permit.weight = weight;
        permit.grantedAt = now;
        boolean sampled = weight > 1;
        if (sampled || number % STRETCH == STRETCH - 1) {
            sampling = maySample && now - since < (sampled ? ONE_IN : STRETCH) * CHEAP_GAP;
            since = now;
        }
    }

    void record(GatePermit.Timed permit, long now) {
        count.add(permit.weight);
        time.add(permit.weight * (now - permit.grantedAt));
    }

    long count() {
        return count.sum();
    }

    Duration total() {
        return time.total();
    }
}
