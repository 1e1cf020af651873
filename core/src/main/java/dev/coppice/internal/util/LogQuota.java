package dev.coppice.internal.util;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** Lets a few warnings a second through, and counts the rest. It takes no lock. At a second's edge it is inexact. */
public final class LogQuota {

    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    private final int perSecond;
    private final AtomicLong secondBegan = new AtomicLong(System.nanoTime() - SECOND);
    private final AtomicLong asked = new AtomicLong();
    private final LongAdder omitted = new LongAdder();

    public LogQuota(int perSecond) {
        this.perSecond = perSecond;
    }

    public boolean admits() {
        long began = secondBegan.get();
        long now = System.nanoTime();
        if (now - began >= SECOND && secondBegan.compareAndSet(began, now)) {
            asked.set(0);
        }
        boolean admitted = asked.get() < perSecond && asked.incrementAndGet() <= perSecond; // A flood only reads.
        if (!admitted) {
            omitted.increment();
        }
        return admitted;
    }

    /** How many were left out since this was last asked. */
    public long takeOmitted() {
        return omitted.sumThenReset();
    }
}
