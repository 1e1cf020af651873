package dev.coppice.internal.gate;

import dev.coppice.internal.util.WaitQueue;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The part of a {@link FairQueue} that has one priority. Guarded by the gate's lock. */
public final class PriorityLevel {
    /** Further tenants share the flows of those who have no name, and further routes one flow of their tenant's. */
    private static final int MAX_TENANTS = 256;
    private static final int MAX_FLOWS = 512;

    /** The groups whose roots have had a permit. */
    final WaitQueue<WaiterGroup> started = new WaitQueue<>();
    final WaitQueue<Flow> turns = new WaitQueue<>();
    private final Map<@Nullable Object, Tenant> tenants = new LinkedHashMap<>();
    private int flows;
    // The sums over its flows.
    int waiting;
    long work;
    long reserved;

    /** Returns the flow. Whoever adds nothing to it must call {@link #dropIfUnused}. */
    public Flow flow(@Nullable Object tenantKey, @Nullable Object route) {
        boolean own = tenants.size() < MAX_TENANTS || tenantKey == Tenant.BACKGROUND || tenants.containsKey(tenantKey);
        Tenant tenant = tenants.computeIfAbsent(own ? tenantKey : null, Tenant::new);
        boolean fits = flows < MAX_FLOWS || tenant.flows.containsKey(route);
        return tenant.flows.computeIfAbsent(fits ? route : null, key -> {
            flows++;
            return new Flow(this, tenant, key);
        });
    }

    /** Returns the flow, if it is in use. */
    public @Nullable Flow find(@Nullable String tenant, @Nullable Object route) {
        return tenants.get(tenant) instanceof Tenant known ? known.flows.get(route) : null;
    }

    public void dropIfUnused(Flow flow) {
        if (flow.groups.size() == 0) {
            flow.turn.leave();
        }
        if (flow.waiting == 0 && flow.reserved == 0 && flow.holding == 0) {
            flows--;
            flow.tenant.flows.remove(flow.route);
            if (flow.tenant.flows.isEmpty()) {
                tenants.remove(flow.tenant.key);
            }
        }
    }

    /** Returns how many tenants have any {@linkplain Flow#demand demand}. */
    public int busyTenants() {
        return (int) tenants.values().stream().filter(tenant -> tenant.demand > 0).count();
    }

    /** Returns the weight of its interactive waiters. */
    public long work() {
        return work;
    }

    /** Returns that, with the places that are held. */
    public long demand() {
        return work + reserved;
    }

    /** Returns the flow that gets the next permit. At least one has groups. */
    Flow nextInTurn() {
        Flow next = turns.first();
        for (WaitQueue.Place<Flow> each = turns.firstPlace(); each != null; each = each.next()) {
            if (each.value().precedes(next)) {
                next = each.value();
            }
        }
        return next;
    }

    /**
     * Returns the oldest group that may be shed, of the tenant and then the route with most work waiting. The level is
     * not empty.
     *
     * @param target the work that may wait. A route with less than its share of that loses nothing.
     * @param orStarted whether a group whose root has had a permit will do, if there is no other
     */
    public @Nullable WaiterGroup oldestSheddable(long target, boolean orStarted) {
        Tenant tenant = longest(each -> each.demand);
        long share = Math.min(target, tenant.demand) / Math.max(1, tenant.busyFlows());
        WaiterGroup oldest = null;
        for (Flow flow : tenant.flows.values()) {
            if ((oldest == null ? flow.demand() >= share : flow.work > oldest.flow.work)
                    && WaiterGroup.oldestSheddable(flow.groups) instanceof WaiterGroup group) {
                oldest = group;
            }
        }
        return oldest == null && orStarted ? WaiterGroup.oldestSheddable(started) : oldest;
    }

    /** Returns the oldest of the tenants whose queues are the longest by that measure. There is at least one. */
    Tenant longest(ToLongFunction<Tenant> length) {
        return Collections.max(tenants.values(), Comparator.comparingLong(length));
    }
}
