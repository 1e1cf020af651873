package dev.coppice.internal.util;

/** The mean of the last few dozen spans. Of two that are added at once, one may be lost. */
public final class RecentMean {

    private static final int MEMORY = 32;

    private volatile long mean;
    private int count;

    public void add(long nanos) {
        int samples = Math.min(count + 1, MEMORY);
        count = samples;
        long before = mean;
        mean = before + (nanos - before) / samples;
    }

    /** Whether it rests on more than the first few, which are often slow. */
    public boolean isKnown() {
        return count >= MEMORY / 4;
    }

    public long nanos() {
        return mean;
    }
}
