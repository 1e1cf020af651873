package dev.coppice.internal.report;

import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongArray;

/** Counts latencies in four buckets to each doubling, from 16 microseconds to over an hour. */
final class Histogram {

    private static final int LEAST_BITS = 14;
    private static final int DOUBLINGS = 28;
    private static final int STEP_BITS = 2;
    private static final int STEPS = 1 << STEP_BITS;
    static final int BUCKETS = DOUBLINGS * STEPS;

    private final AtomicLongArray counts = new AtomicLongArray(BUCKETS);

    void add(long nanos) {
        long bounded = Math.clamp(nanos, 1L << LEAST_BITS, (1L << (LEAST_BITS + DOUBLINGS)) - 1);
        int bits = Long.SIZE - 1 - Long.numberOfLeadingZeros(bounded);
        counts.incrementAndGet((bits - LEAST_BITS) * STEPS + (int) (bounded >> (bits - STEP_BITS)) - STEPS);
    }

    long[] read() {
        long[] copy = new long[BUCKETS];
        Arrays.setAll(copy, counts::get);
        return copy;
    }

    /** The middle of the bucket that holds the given quantile of {@code counts}, or zero if they are empty. */
    static Duration quantile(long[] counts, double quantile) {
        long rank = (long) Math.ceil(quantile * Arrays.stream(counts).sum());
        for (int bucket = 0; rank > 0; bucket++) {
            rank -= counts[bucket];
            if (rank <= 0) {
                long step = 1L << (LEAST_BITS + bucket / STEPS - STEP_BITS);
                return Duration.ofNanos((STEPS + bucket % STEPS) * step + step / 2);
            }
        }
        return Duration.ZERO;
    }
}
