package dev.coppice.internal.gate;

import dev.coppice.OverloadedException;
import dev.coppice.internal.report.Refusals;
import dev.coppice.internal.util.Nanos;

/** Words the refusals that come from overload, rather than from a number that somebody has set. */
public final class Shedding {

    /** What turns them on for requests. */
    private static final String PROPERTY = "coppice.web.shedding.enabled";

    private Shedding() {}

    public static OverloadedException atTheDoor(PermitGate gate, String whom) {
        return explain(gate, "is overloaded", whom);
    }

    static OverloadedException unstarted(PermitGate cpu, long queuedFor, String whom) {
        String situation = "Work waits too long for a thread (" + Nanos.format(queuedFor) + ")";
        return Refusals.explain(cpu.name(), situation, whom, PROPERTY, cpu.remedy());
    }

    /** Words the refusal of a waiter that was shed, or was too late. */
    public static OverloadedException refusal(PermitGate gate, Waiter.Refusal why, String whom) {
        return explain(gate, why == Waiter.Refusal.TOO_LATE
                ? "is full, and the caller's deadline is nearer than its work usually takes" : "is overloaded", whom);
    }

    private static OverloadedException explain(PermitGate gate, String situation, String whom) {
        String subject = switch (gate.kind()) {
            case LIMIT -> "Limit '" + gate.name() + "'";
            case CONNECTION -> "The connection pool '" + gate.name() + "'";
            case CPU -> "The CPU";
            default -> "The " + gate.name() + " pool";
        };
        String figures = " (" + gate.inUse() + " running, " + gate.waiting() + " waiting)";
        String property = gate.adapts() ? "coppice.limits." + gate.name() + ".adaptive" : PROPERTY;
        return Refusals.explain(gate.name(), subject + " " + situation + figures, whom, property, gate.remedy());
    }
}
