package dev.coppice.internal;

import dev.coppice.Priority;
import dev.coppice.internal.gate.GatePermit;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.gate.PermitRequest;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.spi.Gate;
import dev.coppice.spi.Permit;
import org.jspecify.annotations.Nullable;

/** The {@link Gate}. */
record AdmissionGate(PermitGate gate) implements Gate {

    @Override
    public @Nullable Permit tryEnter(Priority priority) {
        if (gate.tryAcquire(PermitRequest.ANONYMOUS) instanceof GatePermit permit) {
            return permit.noteHolder();
        }
        gate.countRefused(priority, GateSnapshot.Reason.FULL);
        return null;
    }

    @Override
    public int capacity() {
        return gate.capacity();
    }

    @Override
    public void resize(int permits) {
        PermitGate.checkPermits("The gate '" + gate.name() + "'", permits);
        gate.resize(permits);
    }

    @Override
    public String remedy() {
        return gate.remedy();
    }
}
