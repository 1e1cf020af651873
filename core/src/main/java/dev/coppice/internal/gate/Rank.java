package dev.coppice.internal.gate;

import dev.coppice.internal.util.WaitQueue;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** The part of a {@link Line} that has one priority. Guarded by the gate's lock. */
final class Rank {

    /** Further tenants share the lane of those who have no name. */
    private static final int MAX_LANES = 256;

    /** The parties of trees that have passed the gate. */
    final WaitQueue<Party> favoured = new WaitQueue<>();
    final WaitQueue<Lane> turns = new WaitQueue<>();
    private final WaitQueue<Lane> lanes = new WaitQueue<>();
    private final Map<@Nullable String, Lane> byTenant = new HashMap<>();

    // The sums over its lanes.
    int waiting;
    int counted;
    long expected;

    /** The tenant's lane. Whoever leaves it unused must call {@link #tidy}. */
    Lane laneOf(@Nullable String tenant) {
        String name = byTenant.size() < MAX_LANES || byTenant.containsKey(tenant) ? tenant : null;
        Lane lane = byTenant.get(name);
        if (lane == null) {
            lane = new Lane(this, name);
            byTenant.put(name, lane);
            lane.listing.moveTo(lanes);
        }
        return lane;
    }

    void tidy(Lane lane) {
        if (lane.parties.size() == 0) {
            lane.turn.leave();
        }
        if (lane.waiting == 0 && lane.expected == 0) {
            lane.listing.leave();
            byTenant.remove(lane.tenant);
        }
    }

    int laneCount() {
        return lanes.size();
    }

    /** The oldest of the lanes that are the longest by that measure. There is at least one lane. */
    Lane longest(ToIntFunction<Lane> length) {
        Lane longest = lanes.first();
        for (WaitQueue.Place<Lane> each = lanes.firstPlace(); each != null; each = each.next()) {
            if (length.applyAsInt(each.value()) > length.applyAsInt(longest)) {
                longest = each.value();
            }
        }
        return longest;
    }
}
