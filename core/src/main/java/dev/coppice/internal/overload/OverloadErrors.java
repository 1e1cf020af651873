package dev.coppice.internal.overload;

import dev.coppice.OverloadedException;
import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.gate.Waiter;
import dev.coppice.internal.report.Refusals;
import dev.coppice.internal.util.Nanos;

/** Makes the exceptions for work that is shed, as opposed to refused at a bound that somebody has set. */
public final class OverloadErrors {
    /** What turns shedding on for requests. */
    private static final String PROPERTY = "coppice.web.shedding.enabled";

    private OverloadErrors() {}

    static OverloadedException atAdmission(PermitGate gate, String whom) {
        return refusal(gate, gate.policy().isOverloaded() ? Waiter.Refusal.SHED : Waiter.Refusal.TOO_LATE, whom);
    }

    static OverloadedException unstarted(PermitGate cpu, long queuedFor, String whom) {
        String situation = "Work waits too long for a thread (" + Nanos.format(queuedFor) + ")";
        return Refusals.explain(OverloadedException.Reason.SHED, cpu.name(), situation, whom, PROPERTY, cpu.remedy());
    }

    /** Returns the exception for a waiter that was shed, or was too late. */
    public static OverloadedException refusal(PermitGate gate, Waiter.Refusal why, String whom) {
        return explain(gate, why == Waiter.Refusal.TOO_LATE
                ? "is full, and the caller could not both wait and finish by its deadline" : "is overloaded", whom);
    }

    private static OverloadedException explain(PermitGate gate, String situation, String whom) {
        String property = gate.adapts() && gate.kind() == Bound.Kind.LIMIT
                ? "coppice.limits." + gate.name() + ".adaptive" : PROPERTY;
        return Refusals.explain(
                OverloadedException.Reason.SHED, gate.name(), gate.describe(situation), whom, property, gate.remedy());
    }
}
