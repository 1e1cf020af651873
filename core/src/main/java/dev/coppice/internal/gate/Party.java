package dev.coppice.internal.gate;

import dev.coppice.internal.util.WaitQueue;

/** The waiters of one tree that share one place in a {@link Line}. Guarded by the gate's lock. */
final class Party {

    final WaitQueue<Waiter> waiters = new WaitQueue<>();
    final Lane lane;
    final WaitQueue.Place<Party> place;
    /** Whether it stands among those that have passed the gate, rather than in its lane. */
    boolean favoured;
    /** Those of its waiters that {@linkplain Waiter#counted count}. */
    int counted;

    Party(Lane lane, boolean favoured) {
        this.lane = lane;
        this.favoured = favoured;
        this.place = (favoured ? lane.rank.favoured : lane.parties).add(this);
    }

    int size() {
        return waiters.size();
    }

    /** Whether all of it may be shed. */
    boolean mayBeShed() {
        for (WaitQueue.Place<Waiter> each = waiters.firstPlace(); each != null; each = each.next()) {
            if (!each.value().mayBeShed()) {
                return false;
            }
        }
        return true;
    }
}
