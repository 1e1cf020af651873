package dev.coppice.internal.overload;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Tells a cold start on a busy machine from an overload. Requests queue for the processors then too, but they become
 * many times cheaper once their code is compiled, and the queue drains. It belongs to one thread, and reads no clock.
 */
final class ColdStart {
    private static final long LONGEST = TimeUnit.SECONDS.toNanos(30);
    private static final double MEMORY = TimeUnit.SECONDS.toNanos(2);
    /** A process that its own requests overload has more of the processors than this. */
    private static final double OWN_PART = 0.4;

    private final int processors;
    private final LongSupplier processCpuTime;
    private final long startedAt;
    private long lookedAt;
    private long cpuTime;
    /** The recent time in which threads have queued, and the processor time that the process had in it. */
    private double crowdedFor;
    private double had;

    ColdStart(int processors, LongSupplier processCpuTime, long now) {
        this.processors = processors;
        this.processCpuTime = processCpuTime;
        this.startedAt = now;
        this.lookedAt = now;
        this.cpuTime = processCpuTime.getAsLong();
    }

    /** Takes in one look at the threads, and returns true if the process is cold and others have the processors. */
    boolean isStarved(long now, boolean crowded) {
        if (now - startedAt > LONGEST) {
            return false;
        }
        long cpuTimeNow = processCpuTime.getAsLong();
        if (crowded) {
            double kept = Math.exp((lookedAt - now) / MEMORY);
            crowdedFor = crowdedFor * kept + (now - lookedAt);
            had = had * kept + (cpuTimeNow - cpuTime);
        }
        lookedAt = now;
        cpuTime = cpuTimeNow;
        return had < OWN_PART * processors * crowdedFor;
    }
}
