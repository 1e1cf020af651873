package dev.coppice.internal.gate;

import dev.coppice.internal.util.WaitQueue;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The sums over one tenant's {@link Flow}s in a {@link PriorityLevel}. Guarded by the gate's lock. */
public final class Tenant {
    /** Beside requests, background work gets one permit for this many of theirs. */
    private static final int BACKGROUND_COST = 8;
    static final Object BACKGROUND = new Object();

    /** Its name, or {@link #BACKGROUND}. */
    final @Nullable Object key;
    final Map<@Nullable Object, Flow> flows = new LinkedHashMap<>();
    final int cost;
    int holding;
    int waiting;
    long demand;

    Tenant(@Nullable Object key) {
        this.key = key;
        this.cost = key == BACKGROUND ? BACKGROUND_COST : 1;
    }

    /** See {@link Flow#demand}. */
    public long demand() {
        return demand;
    }

    /** Returns the groups of its flow that has most. */
    WaitQueue<WaiterGroup> longestGroups() {
        return Collections.max(flows.values(), Comparator.comparingInt(flow -> flow.groups.size())).groups;
    }

    /** Returns how many of its flows have any demand. */
    public int busyFlows() {
        return (int) flows.values().stream().filter(flow -> flow.demand() > 0).count();
    }
}
