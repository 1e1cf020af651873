package dev.coppice.internal.overload;

import dev.coppice.internal.gate.Flow;
import dev.coppice.internal.gate.PermitGate;
import java.util.concurrent.atomic.AtomicBoolean;

/** A place in an overloaded gate's queue, held for a root from its admission until it arrives or ends. */
final class Reservation {
    final PermitGate gate;
    private final Flow flow;
    private final int weight;
    private final AtomicBoolean held = new AtomicBoolean(true);

    /** Takes the place. The caller holds the gate's lock. */
    Reservation(PermitGate gate, Flow flow, int weight) {
        this.gate = gate;
        this.flow = flow;
        this.weight = weight;
        flow.reserve(weight);
    }

    /** Gives the place up. Only the first call counts. */
    void cancel() {
        if (held.getAndSet(false)) {
            gate.runLocked(() -> flow.reserve(-weight));
        }
    }
}
