package dev.coppice.internal.overload;

import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.gate.TenantQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/** A place in an overloaded gate's queue, held for a root from its admission until it arrives or ends. */
final class Reservation {
    final PermitGate gate;
    private final TenantQueue tenant;
    private final int weight;
    private final AtomicBoolean held = new AtomicBoolean(true);

    /** Takes the place. The caller holds the gate's lock. */
    Reservation(PermitGate gate, TenantQueue tenant, int weight) {
        this.gate = gate;
        this.tenant = tenant;
        this.weight = weight;
        tenant.reserve(weight);
    }

    /** Gives the place up. Only the first call counts. */
    void cancel() {
        if (held.getAndSet(false)) {
            gate.runLocked(() -> tenant.reserve(-weight));
        }
    }
}
