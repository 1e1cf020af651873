package dev.coppice.internal.gate;

import dev.coppice.Priority;
import dev.coppice.snapshot.GateSnapshot;

/** The side of a gate that the {@link Door} sees: places in its line, held for trees that are on their way to it. */
final class Reservations {

    private final PermitGate gate;
    private final WakingLock lock;
    private final Shedder shedder;
    private final GateTally tally;

    Reservations(PermitGate gate, WakingLock lock, Shedder shedder, GateTally tally) {
        this.gate = gate;
        this.lock = lock;
        this.shedder = shedder;
        this.tally = tally;
    }

    /** Says whether there is a place for a tree whose route makes that use of the gate, and holds it. */
    boolean expect(Claimant claimant, Route.Use use) {
        if (!gate.isOverloaded()) {
            return true;
        }
        Pass pass = claimant.passAt(gate);
        lock.lock();
        try {
            double servedMeanwhile = (double) use.lead.nanos() / Math.max(1, gate.pace());
            return shedder.expect(pass, gate.capacity(), servedMeanwhile, use.chanceOfComing());
        } finally {
            lock.unlockAndWake();
        }
    }

    /** Only a refusal that the gate had need of keeps it overloaded, or the door could stay shut on an idle gate. */
    void shedAtTheDoor(Priority priority, boolean needed) {
        long now = gate.clock.now();
        if (needed) {
            lock.lock();
            try {
                gate.standing.noteShed(now, gate.capacity());
            } finally {
                lock.unlockAndWake();
            }
        }
        tally.recordRefusal(priority, GateSnapshot.Reason.DOOR, now);
    }

    void stopExpecting(Pass pass) {
        if (pass.expectedIn != null) {
            lock.lock();
            try {
                shedder.stopExpecting(pass);
            } finally {
                lock.unlockAndWake();
            }
        }
    }
}
