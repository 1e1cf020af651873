package dev.coppice.internal.gate;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What one tree has done at one gate. */
final class Pass {

    /** For how long, and for how many waits, a tree keeps its place. A long batch would starve the others otherwise. */
    private static final long FAVOUR_TIME = TimeUnit.SECONDS.toNanos(10);
    private static final int FAVOUR_WAITS = 32;
    private static final int FAVOUR_WAITS_PER_PERMIT = 4;

    final Claimant claimant;
    final PermitGate gate;
    /** The same tree's pass at another gate. */
    final @Nullable Pass next;

    /** Whether the tree has had a permit. */
    volatile boolean passed;
    /** What its route knows of the gate, once the tree has asked for a permit on that route. */
    volatile Route.@Nullable Use use;

    // Written under the gate's lock.
    /** Where the gate holds a place for it, from the door until it arrives. */
    volatile @Nullable Lane expectedIn;
    int expectation;
    /** Its waiters, while it has any that keep its place. */
    @Nullable Party party;
    private int waits;
    private long firstWait;

    Pass(Claimant claimant, PermitGate gate, @Nullable Pass next) {
        this.claimant = claimant;
        this.gate = gate;
        this.next = next;
    }

    static @Nullable Pass find(@Nullable Pass first, PermitGate gate) {
        Pass pass = first;
        while (pass != null && pass.gate != gate) {
            pass = pass.next;
        }
        return pass;
    }

    /** Counts a wait, and says whether the tree's place still holds for it. */
    boolean spendFavour(long now) {
        if (waits == 0) {
            firstWait = now;
        }
        if (waits >= Math.max(FAVOUR_WAITS, FAVOUR_WAITS_PER_PERMIT * gate.capacity())) {
            return false;
        }
        waits++;
        return now - firstWait < FAVOUR_TIME;
    }
}
