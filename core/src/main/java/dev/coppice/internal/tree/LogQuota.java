package dev.coppice.internal.tree;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Lets a few warnings a second through, and counts the rest. It takes no lock. At a second's edge it is inexact. */
final class LogQuota {

    static final int PER_SECOND = 10;
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    private final AtomicLong secondBegan = new AtomicLong(System.nanoTime() - SECOND);
    private final AtomicLong asked = new AtomicLong();
    private final AtomicLong omitted = new AtomicLong();

    boolean admits() {
        long began = secondBegan.get();
        long now = System.nanoTime();
        if (now - began >= SECOND && secondBegan.compareAndSet(began, now)) {
            asked.set(0);
        }
        boolean admitted = asked.incrementAndGet() <= PER_SECOND;
        if (!admitted) {
            omitted.incrementAndGet();
        }
        return admitted;
    }

    /** How many were left out since this was last asked. */
    long takeOmitted() {
        return omitted.getAndSet(0);
    }
}
