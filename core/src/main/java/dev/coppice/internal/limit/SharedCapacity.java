package dev.coppice.internal.limit;

import dev.coppice.internal.gate.Capacity;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.spi.Permit;

/** The lower of a gate's own capacity and its share of a fleet's, which can be none. */
public final class SharedCapacity implements Capacity {

    // Written under the gate's lock.
    private volatile Capacity own = new Capacity.Fixed(1);
    private volatile int share = 1;
    private volatile long waits;

    /** For the gate's {@link PermitGate#reconfigure}. */
    public Capacity withShare(int permits) {
        share = permits;
        return this;
    }

    public int share() {
        return share;
    }

    /** How many callers have found no permit. */
    public long waits() {
        return waits;
    }

    @Override
    public int permits() {
        return Math.min(own.permits(), share);
    }

    @Override
    public Capacity resized(int permits) {
        return replacedBy(own.resized(permits));
    }

    @Override
    public Capacity replacedBy(Capacity other) {
        own = other;
        return this;
    }

    @Override
    public boolean adapts() {
        return own.adapts();
    }

    @Override
    public void observe(long now, long held, long latency, Permit.Outcome outcome, int inUse, int waiting) {
        own.observe(now, held, latency, outcome, inUse, waiting);
    }

    @Override
    @SuppressWarnings("NonAtomicVolatileUpdate") // It is called under the gate's lock.
    public void keepTime(long now) {
        waits++;
        own.keepTime(now);
    }

    @Override
    public long baseline() {
        return own.baseline();
    }

    /** A queue may be waiting for permits that other replicas are about to give up. */
    @Override
    public boolean isSeeking() {
        return share < own.permits() || own.isSeeking();
    }
}
