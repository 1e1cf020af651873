package dev.coppice.internal.gate;

import dev.coppice.internal.util.WaitQueue;
import org.jspecify.annotations.Nullable;

/** One tenant's part of a {@link PriorityLevel}. Guarded by the gate's lock. */
public final class TenantQueue {
    final PriorityLevel level;
    final @Nullable String name;
    /** The groups whose roots have had no permit yet, oldest first. */
    final WaitQueue<WaiterGroup> groups = new WaitQueue<>();
    /** Its place among the tenants that take turns, while it has such groups. */
    final WaitQueue.Place<TenantQueue> turn = new WaitQueue.Place<>(this);
    final WaitQueue.Place<TenantQueue> listing = new WaitQueue.Place<>(this);

    int waiting;
    int interactive;
    long reserved;

    TenantQueue(PriorityLevel level, @Nullable String name) {
        this.level = level;
        this.name = name;
    }

    /** Returns how many of its waiters are {@linkplain Waiter#interactive interactive}. */
    public int interactive() {
        return interactive;
    }

    /** Returns the weight of the places that are held for roots which have yet to arrive. */
    public long reserved() {
        return reserved;
    }

    /** Adds to that weight, or takes from it. A queue that is left unused is dropped. */
    public void reserve(int weight) {
        reserved += weight;
        level.reserved += weight;
        level.dropIfUnused(this);
    }
}
