package dev.coppice.internal.gate;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.thread.HeldResource;
import dev.coppice.spi.Permit;
import org.jspecify.annotations.Nullable;

/** The {@link Permit}. It is also its holder's link in the chain of what a thread or task holds. */
public final class GatePermit extends HeldResource implements Permit {
    final @Nullable Requester holder;
    final long grantedAt;
    private @Nullable Outcome settled;

    GatePermit(PermitGate gate, PermitRequest request, long grantedAt) {
        super(gate);
        this.holder = request.requester();
        this.grantedAt = grantedAt;
    }

    @Override
    public void release(Outcome outcome) {
        requireNonNull(outcome, "outcome");
        if (tryMarkReleased()) {
            ((PermitGate) resource).takeBack(this, settled == null ? outcome : settled);
        }
    }

    /** Fixes what its release will report, for a holder that knows better than whoever releases it. */
    public void settle(Outcome outcome) {
        settled = outcome;
    }
}
