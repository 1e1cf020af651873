package dev.coppice.internal.gate;

import dev.coppice.internal.util.WaitQueue;
import org.jspecify.annotations.Nullable;

/** The waiters of one root that share one place in a {@link FairQueue}. Guarded by the gate's lock. */
public final class WaiterGroup {
    final WaitQueue<Waiter> waiters = new WaitQueue<>();
    final TenantQueue tenant;
    final WaitQueue.Place<WaiterGroup> place;
    /** Whether its root has had a permit, so that it is queued ahead of the tenants' queues. */
    boolean started;
    int interactive;

    WaiterGroup(TenantQueue tenant, boolean started) {
        this.tenant = tenant;
        this.started = started;
        this.place = (started ? tenant.level.started : tenant.groups).add(this);
    }

    int size() {
        return waiters.size();
    }

    /** Returns how many of its waiters are {@linkplain Waiter#interactive interactive}. */
    public int interactive() {
        return interactive;
    }

    /** Returns the oldest of {@code groups} whose waiters may all be shed, if there is one. */
    static @Nullable WaiterGroup oldestSheddable(WaitQueue<WaiterGroup> groups) {
        for (WaitQueue.Place<WaiterGroup> each = groups.firstPlace(); each != null; each = each.next()) {
            if (each.value().mayBeShed()) {
                return each.value();
            }
        }
        return null;
    }

    private boolean mayBeShed() {
        for (WaitQueue.Place<Waiter> each = waiters.firstPlace(); each != null; each = each.next()) {
            if (!each.value().mayBeShed()) {
                return false;
            }
        }
        return true;
    }
}
