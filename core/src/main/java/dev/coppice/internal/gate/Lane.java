package dev.coppice.internal.gate;

import dev.coppice.internal.util.WaitQueue;
import org.jspecify.annotations.Nullable;

/** One tenant's part of a {@link Rank}. Guarded by the gate's lock. */
final class Lane {

    final Rank rank;
    final @Nullable String tenant;
    /** Those that have yet to pass the gate, oldest first. */
    final WaitQueue<Party> parties = new WaitQueue<>();
    /** Its place among the lanes that take turns, while it has such parties. */
    final WaitQueue.Place<Lane> turn = new WaitQueue.Place<>(this);
    final WaitQueue.Place<Lane> listing = new WaitQueue.Place<>(this);

    int waiting;
    /** Those of the waiters that {@linkplain Waiter#counted count}. */
    int counted;
    /** The expectations of the trees that have been let in at the door, and have yet to arrive. */
    long expected;

    Lane(Rank rank, @Nullable String tenant) {
        this.rank = rank;
        this.tenant = tenant;
    }
}
