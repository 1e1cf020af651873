package dev.coppice.internal.gate;

import dev.coppice.internal.util.WaitQueue;
import org.jspecify.annotations.Nullable;

/** One tenant's waiters for one route, in a {@link PriorityLevel}. Guarded by the gate's lock. */
public final class Flow {
    /** The weight of a waiter that will hold a permit for the gate's usual time. Whole numbers add up to zero again. */
    public static final int WHOLE = 1024;

    public final Tenant tenant;
    final PriorityLevel level;
    final @Nullable Object route;
    /** The groups whose roots have had no permit yet, oldest first. */
    final WaitQueue<WaiterGroup> groups = new WaitQueue<>();
    /** Its place among the flows that take turns, while it has such groups. */
    final WaitQueue.Place<Flow> turn = new WaitQueue.Place<>(this);
    int waiting;
    long work;
    long reserved;
    /** The permits that its waiters were given, and still have. */
    int holding;
    /** Where no flow holds fewer permits, it gives way for as long as it has held its last. */
    private long yieldsUntil;

    Flow(PriorityLevel level, Tenant tenant, @Nullable Object route) {
        this.level = level;
        this.tenant = tenant;
        this.route = route;
    }

    public int waiting() {
        return waiting;
    }

    /** Returns the weight of its interactive waiters, and of the places that are held for roots on their way. */
    public long demand() {
        return work + reserved;
    }

    /** Holds a place, or gives one up. A flow that is left unused is dropped. */
    public void reserve(int weight) {
        reserved += weight;
        tenant.demand += weight;
        level.reserved += weight;
        level.dropIfUnused(this);
    }

    void noteGranted() {
        holding++;
        tenant.holding++;
    }

    void noteReleased(long held, long now) {
        holding--;
        tenant.holding--;
        yieldsUntil = now + held * tenant.cost;
        level.dropIfUnused(this);
    }

    /** Returns true if it is due a permit before {@code other}. Both have groups. */
    boolean precedes(Flow other) {
        int order = Integer.compare(tenant.holding * tenant.cost, other.tenant.holding * other.tenant.cost);
        if (order == 0 && tenant == other.tenant) {
            order = Integer.compare(holding, other.holding);
        }
        return order == 0 ? dueAt() < other.dueAt() : order < 0;
    }

    private long dueAt() {
        return Math.max(yieldsUntil, groups.first().waiters.first().since);
    }
}
