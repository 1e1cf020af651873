package dev.coppice.internal.gate;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One root's history at one gate. A root keeps its visits as a linked list. */
public final class GateVisit {
    /** For how long, and for how many waits, a root may skip ahead. A long batch would starve the others otherwise. */
    private static final long SKIP_TIME = TimeUnit.SECONDS.toNanos(10);
    private static final int SKIP_WAITS = 32;
    private static final int SKIP_WAITS_PER_PERMIT = 4;

    final Requester requester;
    volatile boolean hadPermit;
    private final PermitGate gate;
    private final @Nullable GateVisit next;

    // Guarded by the gate's lock.
    /** The root's waiters, while it has any that share one place. */
    @Nullable WaiterGroup group;
    private int waits;
    private long firstWait;

    public GateVisit(Requester requester, PermitGate gate, @Nullable GateVisit next) {
        this.requester = requester;
        this.gate = gate;
        this.next = next;
    }

    /** Returns the visit to {@code gate} in the list that starts at {@code first}, if there is one. */
    public static @Nullable GateVisit find(@Nullable GateVisit first, PermitGate gate) {
        GateVisit visit = first;
        while (visit != null && visit.gate != gate) {
            visit = visit.next;
        }
        return visit;
    }

    /** Counts a wait, and returns true if the root may still skip ahead. */
    boolean trySkipAhead(long now) {
        if (waits == 0) {
            firstWait = now;
        }
        if (waits >= Math.max(SKIP_WAITS, SKIP_WAITS_PER_PERMIT * gate.capacity())) {
            return false;
        }
        waits++;
        return now - firstWait < SKIP_TIME;
    }
}
