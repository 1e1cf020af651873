package dev.coppice.internal.gate;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.thread.HeldResource;
import dev.coppice.spi.Permit;
import org.jspecify.annotations.Nullable;

/** The {@link Permit}. It is also its holder's link in the chain of what a thread or task holds. */
public sealed class GatePermit extends HeldResource implements Permit {

    GatePermit(PermitGate gate) {
        super(gate);
    }

    @Override
    public final void release(Outcome outcome) {
        requireNonNull(outcome, "outcome");
        if (tryMarkReleased()) {
            ((PermitGate) resource).takeBack(
                    this, this instanceof Timed timed && timed.settled != null ? timed.settled : outcome);
        }
    }

    /** Fixes what its release will report, for a holder that knows better than whoever releases it. */
    public void settle(Outcome outcome) {}

    /** A permit whose hold is timed. The others stay smaller. */
    static final class Timed extends GatePermit {
        /** For how many permits this one stands. One that was made for a waiter may turn out not to be timed. */
        int weight;
        long grantedAt;
        @Nullable Outcome settled;
        final Route.@Nullable Use use;

        Timed(PermitGate gate, Claim claim) {
            super(gate);
            this.use = claim.pass == null ? null : claim.pass.use;
        }

        @Override
        public void settle(Outcome outcome) {
            settled = outcome;
        }
    }
}
