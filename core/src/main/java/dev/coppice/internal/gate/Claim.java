package dev.coppice.internal.gate;

import dev.coppice.Priority;
import dev.coppice.internal.util.Nanos;
import org.jspecify.annotations.Nullable;

/** On whose behalf one permit is asked for. */
public final class Claim {

    /** That of a caller outside every tree. */
    public static final Claim ANONYMOUS = new Claim(null, Footing.ORDINARY, Nanos.FOREVER);

    /** That of work which keeps its place in the line once it has one, because nobody would hear of its refusal. */
    public static final Claim UNATTENDED = new Claim(null, Footing.SHIELDED, Nanos.FOREVER);

    final @Nullable Pass pass;
    private final Footing footing;
    /** The time until the caller's deadline. */
    private final long remaining;

    private Claim(@Nullable Pass pass, Footing footing, long remaining) {
        this.pass = pass;
        this.footing = footing;
        this.remaining = remaining;
    }

    /** Makes a tree's claim, from which the tree's route learns that it uses the gate. */
    public static Claim of(Claimant claimant, PermitGate gate, boolean shielded, long remaining) {
        return new Claim(arrive(claimant, gate), shielded ? Footing.SHIELDED : Footing.ORDINARY, remaining);
    }

    /** Makes the claim of a tree that has done nothing yet, and so may be shed even if it is not repeatable. */
    static Claim atTheDoor(Claimant claimant, PermitGate gate, long remaining) {
        return new Claim(arrive(claimant, gate), Footing.AT_THE_DOOR, remaining);
    }

    /** Returns the same claim, for a gate that serves its waiters as they came, whoever they are. */
    public Claim inOrderOfArrival() {
        return new Claim(pass, Footing.UNRANKED, remaining);
    }

    /** Returns the pass that decides its place in the line, if any does. */
    @Nullable Pass rankedPass() {
        return footing == Footing.UNRANKED ? null : pass;
    }

    private static Pass arrive(Claimant claimant, PermitGate gate) {
        Pass pass = claimant.passAt(gate);
        if (claimant.entry instanceof Door.Entry entry && !entry.route().owns(pass.use)) {
            pass.use = entry.route().arriveAt(gate, gate.clock.now() - entry.at());
        }
        if (claimant.isAwaited()) {
            gate.standing.noteUse(gate.clock);
        }
        return pass;
    }

    Priority priority() {
        return rankedPass() instanceof Pass ranked ? ranked.claimant.priority : Priority.NORMAL;
    }

    @Nullable String tenant() {
        return rankedPass() instanceof Pass ranked ? ranked.claimant.tenant : null;
    }

    long queuedFor() {
        return pass == null ? 0 : pass.claimant.queuedFor;
    }

    boolean isAwaited() {
        return pass != null && pass.claimant.isAwaited();
    }

    boolean isSteady() {
        return rankedPass() instanceof Pass ranked && ranked.claimant.isSteady();
    }

    boolean isAdmitted() {
        return pass != null && pass.claimant.entry != null;
    }

    /** Whether it may lose its place to another. For work that came through no door, {@code byDefault} says. */
    boolean mayBeDropped(boolean byDefault) {
        if (footing == Footing.SHIELDED || isSteady()) {
            return false;
        }
        if (footing == Footing.AT_THE_DOOR) {
            return true;
        }
        if (pass != null && pass.claimant.isSpared()) {
            return false;
        }
        Door.Entry entry = pass == null ? null : pass.claimant.entry;
        return entry == null ? byDefault : entry.repeatable();
    }

    void notePassed() {
        if (pass != null && !pass.passed) {
            pass.passed = true;
        }
    }

    /** For how long it can wait and still hold the permit for as long as its route usually does. */
    long slack() {
        return remaining != Nanos.FOREVER && pass != null && pass.use instanceof Route.Use use && use.hold.isKnown()
                ? Math.max(0, remaining - use.hold.nanos()) : Nanos.FOREVER;
    }

    /** Only a permit corrects its route's usual hold, so a route that is always too late would stay so. */
    void doubtHold() {
        if (pass != null && pass.use instanceof Route.Use use) {
            use.hold.add(use.hold.nanos() / 4 * 3);
        }
    }

    private enum Footing { ORDINARY, SHIELDED, AT_THE_DOOR, UNRANKED }
}
