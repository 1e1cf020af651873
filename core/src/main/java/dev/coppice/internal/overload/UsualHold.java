package dev.coppice.internal.overload;

import dev.coppice.internal.util.RecentMean;

/** For how long some roots usually hold a permit of one gate. Threads race for its fields. */
final class UsualHold {
    private final RecentMean mean = new RecentMean();
    /** The first few are often slow, so until the mean is known, the shortest stands for it. */
    private volatile long shortest;
    private volatile long lastAt;

    void add(long held, long now) {
        if (!mean.isKnown()) {
            shortest = mean.nanos() == 0 ? 0 : Math.min(held, shortest == 0 ? mean.nanos() : shortest);
        }
        mean.add(held);
        lastAt = now;
    }

    /** Returns zero if it is not known. */
    long nanos() {
        return mean.isKnown() ? mean.nanos() : shortest;
    }

    long lastAt() {
        return lastAt;
    }

    /** Only a permit corrects it, so roots that are always too late for one would otherwise stay so. */
    void noteTooLate(long now) {
        if (nanos() > 0 && now - lastAt > 2 * nanos()) {
            shortest = shortest / 2;
            mean.add(mean.nanos() / 2);
        }
    }
}
