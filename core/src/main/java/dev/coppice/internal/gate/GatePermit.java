package dev.coppice.internal.gate;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.thread.HeldResource;
import dev.coppice.spi.Permit;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/** The {@link Permit}. It is also its holder's link in the chain of what a thread or task holds. */
public final class GatePermit extends HeldResource implements Permit {

    private static final AtomicIntegerFieldUpdater<GatePermit> RETURNED =
            AtomicIntegerFieldUpdater.newUpdater(GatePermit.class, "returned");

    /** For how many permits this one's hold time stands. With zero it is not timed. */
    byte weight;
    long grantedAt;
    private volatile int returned;

    GatePermit(PermitGate gate) {
        super(gate);
    }

    @Override
    public void release(Outcome outcome) {
        requireNonNull(outcome, "outcome");
        if (returned == 0 && RETURNED.compareAndSet(this, 0, 1)) {
            markReleased();
            ((PermitGate) resource).takeBack(this, outcome);
        }
    }
}
