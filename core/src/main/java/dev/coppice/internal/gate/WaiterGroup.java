package dev.coppice.internal.gate;

import dev.coppice.internal.util.WaitQueue;
import org.jspecify.annotations.Nullable;

/** The waiters of one root that share one place in a {@link FairQueue}. Guarded by the gate's lock. */
public final class WaiterGroup {
    final WaitQueue<Waiter> waiters = new WaitQueue<>();
    final Flow flow;
    final WaitQueue.Place<WaiterGroup> place;
    /** Whether its root has had a permit, so that it is queued ahead of the flows. */
    boolean started;
    int interactive;
    long work;

    WaiterGroup(Flow flow, boolean started) {
        this.flow = flow;
        this.started = started;
        this.place = (started ? flow.level.started : flow.groups).add(this);
    }

    int size() {
        return waiters.size();
    }

    /** Returns the weight of its interactive waiters. */
    public long work() {
        return work;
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
