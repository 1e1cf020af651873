package dev.coppice.internal.gate;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.thread.HeldResource;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.spi.Permit;
import org.jspecify.annotations.Nullable;

/** The {@link Permit}. It is also its holder's link in the chain of what a thread or task holds. */
public final class GatePermit extends HeldResource implements Permit {
    public final long grantedAt;
    /** Null once it is back, since a thread may still list it as {@linkplain ThreadState#taken taken}. */
    @Nullable Requester holder;
    /** The flow that it counts for, if it was waited for. */
    final @Nullable Flow flow;
    private @Nullable Outcome settled;
    private boolean kept;
    /** Zero until its response has begun. */
    private volatile long untilFirstByte;

    GatePermit(PermitGate gate, PermitRequest request, long grantedAt, @Nullable Flow flow) {
        super(gate);
        this.holder = request.requester();
        this.grantedAt = grantedAt;
        this.flow = flow;
    }

    @Override
    public void release(Outcome outcome) {
        requireNonNull(outcome, "outcome");
        if (tryMarkReleased()) {
            ((PermitGate) resource).takeBack(this, settled == null ? outcome : settled);
            holder = null;
        }
    }

    /** Has it listed as the calling thread's. A limit's permit is in that thread's chain already. */
    public GatePermit noteHolder() {
        ThreadState.current().noteTaken(this);
        return this;
    }

    @Override
    public void noteFirstByte() {
        if (untilFirstByte == 0) {
            untilFirstByte = Math.max(1, ((PermitGate) resource).clock.now() - grantedAt);
        }
    }

    /** Returns the part of {@code held} that says how loaded the downstream is. */
    long latency(long held) {
        return untilFirstByte == 0 ? held : untilFirstByte;
    }

    /** See {@link Permit#keep}. Only the thread that took the permit may call this and {@link #isKept}. */
    public void keep() {
        kept = true;
    }

    public boolean isKept() {
        return kept;
    }

    /** Fixes what its release will report, for a holder that knows better than whoever releases it. */
    public void settle(Outcome outcome) {
        settled = outcome;
    }
}
