package dev.coppice.internal.gate;

/** The mean of the last few dozen spans. Of two that are added at once, one may be lost. */
final class RecentMean {

    private static final int MEMORY = 32;

    private volatile long mean;
    private int count;

    void add(long nanos) {
        int samples = Math.min(count + 1, MEMORY);
        count = samples;
        long before = mean;
        mean = before + (nanos - before) / samples;
    }

    long nanos() {
        return mean;
    }
}
