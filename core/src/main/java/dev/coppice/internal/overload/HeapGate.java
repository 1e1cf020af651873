package dev.coppice.internal.overload;

import dev.coppice.Priority;
import dev.coppice.internal.gate.Capacity;
import dev.coppice.internal.gate.GateLabel;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.timer.Timers;
import dev.coppice.snapshot.GateSnapshot;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The heap as a gate. When the requests of some routes pile up, and the heap fills with them, it works out from its
 * occupancy after a collection how many of them fit, and refuses the others. It has no queue, thread or clock.
 */
final class HeapGate {
    private static final int LEAST_PILE = 16;
    private static final int LEAST_PERMITS = 8;
    /** Less growth than this part of the heap says too little of what a request holds. */
    private static final double LEAST_GROWTH = 0.15;
    /** The part of the free heap that a pile may take. The collector needs the rest. */
    private static final double ROOM = 0.6;
    /** A heap this full, with the collector running this much of the time, is too full whatever has filled it. */
    private static final double FULL = 0.85;
    private static final double THRASHING = 0.5;
    private static final double MEMORY = TimeUnit.SECONDS.toNanos(1);
    private static final long LINGER = TimeUnit.SECONDS.toNanos(5);

    private final PermitGate gate;
    private final Routes routes;
    private volatile @Nullable Cap cap;
    private volatile long refusedAt = -LINGER;

    // Guarded by this.
    /** The occupancy before the pile. */
    private double floor;
    private int mostRequests;
    private double occupancyThen;
    private double collecting;
    private long collectedAt;

    HeapGate(Routes routes, double occupancy, Timers clock) {
        this.routes = routes;
        this.floor = occupancy;
        this.gate = SheddingPolicy.newGate(new GateLabel(GateSnapshot.Kind.HEAP, "heap",
                "Waiting requests fill it. See what they wait for at /actuator/runtime/tasks, or enlarge the heap."),
                new Capacity.Fixed(PermitGate.MAX_PERMITS), 0, clock);
    }

    PermitGate gate() {
        return gate;
    }

    /** Returns true, and counts it, if there is no room for another request of {@code route}. */
    boolean refuses(Route route, Priority priority, long now) {
        if (!(cap instanceof Cap own) || !own.routes.contains(route) || now - own.at > LINGER
                || inFlight(own.routes) < own.requests) {
            return false;
        }
        refusedAt = now;
        route.limit.noteCapped(now);
        SheddingPolicy.of(gate).countShedAtAdmission(priority, true);
        return true;
    }

    private static int inFlight(Set<Route> piles) {
        return piles.stream().mapToInt(route -> route.limit.inFlight()).sum();
    }

    /** Takes in a collection, which has left that part of the heap occupied, and stopped the process for a time. */
    synchronized void noteCollection(double occupancy, long paused, long now) {
        collecting = collecting * Math.exp((collectedAt - now) / MEMORY) + paused / MEMORY;
        collectedAt = now;
        Set<Route> capped = cap instanceof Cap own && now - refusedAt < LINGER ? own.routes : Set.of();
        Set<Route> piles = routes.all().stream().filter(route -> route.limit.isPilingUp() || capped.contains(route))
                .collect(Collectors.toUnmodifiableSet());
        int requests = inFlight(piles);
        boolean shrunk = !capped.isEmpty() && requests < ROOM * mostRequests;
        if (shrunk) { // What the requests that have gone did not take with them is garbage, say, or a cache.
            floor = Math.max(floor,
                    occupancy - requests * Math.max(0, occupancyThen - occupancy) / (mostRequests - requests));
        }
        floor = capped.isEmpty() && requests < LEAST_PILE ? occupancy : Math.min(floor, occupancy);
        if (capped.isEmpty() || shrunk || requests >= mostRequests) {
            mostRequests = requests;
            occupancyThen = occupancy;
        }
        double growth = occupancy - floor;
        double fitting = growth >= LEAST_GROWTH ? requests * ROOM * (1 - floor) / growth : PermitGate.MAX_PERMITS;
        if (occupancy > FULL && collecting > THRASHING) {
            fitting = Math.min(fitting, 0.75 * requests);
        }
        boolean binds = fitting < PermitGate.MAX_PERMITS && requests >= LEAST_PERMITS;
        int permits = binds ? (int) Math.max(LEAST_PERMITS, fitting) : PermitGate.MAX_PERMITS;
        cap = binds ? new Cap(piles, permits, now) : null;
        gate.resize(permits);
        gate.adopt(() -> binds ? requests : 0);
    }

    /** How many requests of some routes may be in flight together, as of a collection. */
    private record Cap(Set<Route> routes, int requests, long at) {}
}
