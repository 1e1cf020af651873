package dev.coppice.internal.gate;

import dev.coppice.internal.timer.Timers;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Where work is shed before it has cost anything: that of the routes which have lately used an overloaded gate. */
public final class Door {

    /** Further routes are taken for one. */
    private static final int MAX_ROUTES = 4096;
    /** A route that seldom uses a gate is shed in its line instead, unless its work cannot be shed there. */
    private static final double USUALLY = 0.5;
    private static final double AT_TIMES = 0.05;

    private final Map<String, Route> routes = new ConcurrentHashMap<>();
    private final Timers clock;

    public Door(Timers clock) {
        this.clock = clock;
    }

    public Route route(String name) {
        Route known = routes.get(name);
        return known != null ? known : routes.computeIfAbsent(routes.size() < MAX_ROUTES ? name : "", _ -> new Route());
    }

    /** Lets a tree in on {@code route}, in place of its earlier one, or answers the gate that has no place for it. */
    public @Nullable PermitGate admit(Claimant claimant, Route route, boolean repeatable) {
        boolean sheddable = claimant.mayBeShedAtTheDoor();
        claimant.leaveRoute();
        claimant.entry = null;
        if (sheddable) {
            for (Route.Use use : route.uses()) {
                if (use.share >= (repeatable ? USUALLY : AT_TIMES) && !use.gate.reservations.expect(claimant, use)) {
                    use.gate.reservations.shedAtTheDoor(claimant.priority, use.gate.inUse() >= use.gate.capacity());
                    claimant.cancelExpectations();
                    return use.gate;
                }
            }
        }
        route.countAdmitted();
        claimant.entry = new Entry(route, repeatable, clock.now());
        return null;
    }

    /**
     * How a tree came in.
     *
     * @param repeatable whether its client can safely try again, so that it may be shed halfway
     */
    record Entry(Route route, boolean repeatable, long at) {}
}
