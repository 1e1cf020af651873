package dev.coppice.internal.gate;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.thread.HeldResource;
import dev.coppice.spi.Permit;

/** The {@link Permit}. It is also its holder's link in the chain of what a thread or task holds. */
public sealed class GatePermit extends HeldResource implements Permit {

    GatePermit(PermitGate gate) {
        super(gate);
    }

    @Override
    public final void release(Outcome outcome) {
        requireNonNull(outcome, "outcome");
        if (tryMarkReleased()) {
            ((PermitGate) resource).takeBack(this, outcome);
        }
    }

    /** A permit whose hold is timed. The others stay smaller. */
    static final class Timed extends GatePermit {
        /** For how many permits this one stands. One that was made for a waiter may turn out not to be timed. */
        int weight;
        long grantedAt;

        Timed(PermitGate gate) {
            super(gate);
        }
    }
}
