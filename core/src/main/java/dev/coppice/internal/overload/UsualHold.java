package dev.coppice.internal.overload;

import dev.coppice.internal.util.RecentMean;

/** For how long some roots usually hold a permit of one gate. Threads race for its fields. */
final class UsualHold {
    private final RecentMean mean = new RecentMean();
    private volatile long lastAt;

    void add(long held, long now) {
        mean.add(held);
        lastAt = now;
    }

    /** Returns zero if it is not known. */
    long nanos() {
        return mean.isKnown() ? mean.nanos() : 0;
    }

    long lastAt() {
        return lastAt;
    }

    /** Only a permit corrects it, so roots that are always too late for one would otherwise stay so. */
    void noteTooLate(long now) {
        if (mean.isKnown() && now - lastAt > 2 * mean.nanos()) {
            mean.add(mean.nanos() / 2);
        }
    }
}
