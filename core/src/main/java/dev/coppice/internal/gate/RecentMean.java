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

    /** Whether it rests on more than the first few, which are often slow. */
    boolean isKnown() {
        return count >= MEMORY / 4;
    }

    long nanos() {
        return mean;
    }
}
