package dev.coppice.internal.gate;

import dev.coppice.internal.util.WaitQueue;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** The part of a {@link FairQueue} that has one priority. Guarded by the gate's lock. */
public final class PriorityLevel {
    /** Further tenants share the queue of those who have no name. */
    private static final int MAX_TENANTS = 256;

    /** The groups whose roots have had a permit. */
    final WaitQueue<WaiterGroup> started = new WaitQueue<>();
    final WaitQueue<TenantQueue> turns = new WaitQueue<>();
    private final WaitQueue<TenantQueue> tenants = new WaitQueue<>();
    private final Map<@Nullable String, TenantQueue> byName = new HashMap<>();

    // The sums over its tenants.
    int waiting;
    int interactive;
    long reserved;

    /** Returns the tenant's queue. Whoever adds nothing to it must call {@link #dropIfUnused}. */
    public TenantQueue tenant(@Nullable String tenant) {
        String name = byName.size() < MAX_TENANTS || byName.containsKey(tenant) ? tenant : null;
        TenantQueue queue = byName.get(name);
        if (queue == null) {
            queue = new TenantQueue(this, name);
            byName.put(name, queue);
            queue.listing.moveTo(tenants);
        }
        return queue;
    }

    public void dropIfUnused(TenantQueue queue) {
        if (queue.groups.size() == 0) {
            queue.turn.leave();
        }
        if (queue.waiting == 0 && queue.reserved == 0) {
            queue.listing.leave();
            byName.remove(queue.name);
        }
    }

    public int tenantCount() {
        return tenants.size();
    }

    public int interactive() {
        return interactive;
    }

    public long reserved() {
        return reserved;
    }

    /**
     * Returns the oldest group that may be shed, of the tenant with most interactive waiters. The level is not empty.
     *
     * @param orStarted whether a group whose root has had a permit will do, if there is no other
     */
    public @Nullable WaiterGroup oldestSheddable(boolean orStarted) {
        WaiterGroup oldest = WaiterGroup.oldestSheddable(longest(TenantQueue::interactive).groups);
        return oldest == null && orStarted ? WaiterGroup.oldestSheddable(started) : oldest;
    }

    /** Returns the oldest of the tenants' queues that are the longest by that measure. There is at least one. */
    TenantQueue longest(ToIntFunction<TenantQueue> length) {
        TenantQueue longest = tenants.first();
        for (WaitQueue.Place<TenantQueue> each = tenants.firstPlace(); each != null; each = each.next()) {
            if (length.applyAsInt(each.value()) > length.applyAsInt(longest)) {
                longest = each.value();
            }
        }
        return longest;
    }
}
