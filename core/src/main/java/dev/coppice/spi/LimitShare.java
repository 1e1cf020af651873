package dev.coppice.spi;

/**
 * One instance's part of a limit that several have in common. The limit hands out no more permits than its share, nor
 * more than it would without one. Thread-safe.
 */
public interface LimitShare {

    /**
     * Changes the share, and returns at once. Shrinking takes effect as permits come back: from now on, no more calls
     * run than the greater of {@code permits} and what {@link #inUse} answers next.
     *
     * @throws IllegalArgumentException unless {@code permits} is between 0 and 1,000,000
     */
    void set(int permits);

    /** How many permits are taken. */
    int inUse();

    /** The most permits that the limit's own settings allow. */
    int ceiling();

    /**
     * How many permits its callers could use, counting those that have waited or been refused since this was last
     * asked. So one party should ask, at short intervals.
     */
    int sampleDemand();
}
