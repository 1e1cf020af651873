package dev.coppice.internal.limit;

import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.timer.Timers;
import dev.coppice.spi.LimitShare;
import java.util.concurrent.TimeUnit;

/** The {@link LimitShare}. It works out the demand from what the gate counts anyway, so it costs a call nothing. */
final class GateShare implements LimitShare {

    private static final double LEAST_MEMORY = TimeUnit.MILLISECONDS.toNanos(250);

    final SharedCapacity capacity = new SharedCapacity();
    private final FairLimit limit;
    private final PermitGate gate;
    private final Timers clock;

    // As of the last sample. Guarded by this.
    private long sampledAt;
    private long granted;
    private long waits;
    private long refusals;
    /** How many of the refused calls would be running, by Little's law. */
    private double turnedAway;

    GateShare(FairLimit limit, Timers clock) {
        this.limit = limit;
        this.gate = limit.gate();
        this.clock = clock;
        this.sampledAt = clock.now();
    }

    @Override
    public void set(int permits) {
        if (permits < 0 || permits > PermitGate.MAX_PERMITS) {
            throw new IllegalArgumentException("The share of limit '" + limit.name() + "' must be between 0 and "
                    + PermitGate.MAX_PERMITS + " permits, not " + permits + ".");
        }
        limit.reconfigure(_ -> capacity.withShare(permits));
    }

    @Override
    public int inUse() {
        return gate.inUse();
    }

    @Override
    public int ceiling() {
        return limit.settings().permits();
    }

    @Override
    public synchronized int sampleDemand() {
        long grantedBefore = granted;
        long waitsBefore = waits;
        granted = gate.granted();
        waits = capacity.waits();
        int permits = gate.capacity();
        double demand = Math.max(gate.inUse() + gate.waiting(), Long.signum(granted - grantedBefore));
        if (countRefusals() || waits != waitsBefore || gate.waiting() > 0) {
            // A short queue need not mean little work: a batch has only one waiter.
            demand = Math.max(Math.max(demand, permits) + turnedAway, Math.max(1, 2 * permits));
        }
        // An adaptive limit that stays below its share needs room to double, and no more.
        int usable = gate.adapts() && permits < capacity.share() ? Math.min(ceiling(), 2 * permits) : ceiling();
        return (int) Math.min(Math.round(demand), usable);
    }

    /** Brings {@link #turnedAway} up to date, and says whether there were any. */
    private boolean countRefusals() {
        long now = clock.now();
        long refused = gate.refusals().count() - refusals;
        double hold = gate.wholeHold() > 0 ? (double) gate.wholeHold() : LEAST_MEMORY;
        double memory = Math.max(hold, LEAST_MEMORY);
        turnedAway = turnedAway * Math.exp((sampledAt - now) / memory) + refused * hold / memory;
        refusals += refused;
        sampledAt = now;
        return refused > 0;
    }
}
