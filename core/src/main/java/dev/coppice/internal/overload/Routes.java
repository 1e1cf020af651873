package dev.coppice.internal.overload;

import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.tree.Root;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Admits roots by route, and rejects those whose route has recently used a gate that is now overloaded. */
final class Routes {
    /** Further routes are taken for one. */
    private static final int MAX_ROUTES = 4096;
    /** A route that seldom uses a gate is shed from its queue instead, unless its work cannot be shed there. */
    private static final double USUALLY = 0.5;
    private static final double AT_TIMES = 0.05;

    private final Map<String, Route> routes = new ConcurrentHashMap<>();
    private final Timers clock;

    Routes(Timers clock) {
        this.clock = clock;
    }

    private Route route(String name) {
        Route known = routes.get(name);
        return known != null ? known : routes.computeIfAbsent(routes.size() < MAX_ROUTES ? name : "", _ -> new Route());
    }

    /** Gives {@code root} a ticket in place of its earlier one, or returns the gate that has no place for it. */
    @Nullable PermitGate admit(Root root, String name, boolean repeatable, boolean sheddable) {
        AdmissionTicket ticket = new AdmissionTicket(route(name), repeatable, clock);
        if (AdmissionTicket.of(root) instanceof AdmissionTicket earlier) {
            ticket.replace(earlier);
        }
        for (Route.Use use : sheddable ? ticket.route.uses() : List.<Route.Use>of()) {
            if (use.share < (repeatable ? USUALLY : AT_TIMES) || !use.policy.isOverloaded()) {
                continue;
            }
            if (use.policy.tryReserve(root, use) instanceof Reservation reservation) {
                ticket.add(reservation);
            } else {
                PermitGate gate = use.policy.gate;
                use.policy.countShedAtAdmission(root.priority(), gate.inUse() >= gate.capacity());
                root.setTicket(null);
                ticket.release();
                return gate;
            }
        }
        ticket.route.countAdmitted();
        root.setTicket(ticket);
        return null;
    }
}
