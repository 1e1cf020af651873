package dev.coppice.internal.overload;

import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.tree.Root;
import dev.coppice.snapshot.GateSnapshot;
import java.util.Collection;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Admits roots by route, and rejects those that would be rejected later at a gate, or would be past rejecting then. */
final class Routes {
    private static final int MAX_ROUTES = 4096;

    final Timers clock;
    final Hosts hosts;
    /** While it is, everything slows down with the load, and automatic limits infer nothing from that. */
    final BooleanSupplier cpuIsContended;
    private final LruMap<String, Route> routes;

    Routes(AutomaticGates gates, BooleanSupplier cpuIsContended) {
        this.cpuIsContended = cpuIsContended;
        this.clock = gates.clock;
        this.hosts = new Hosts(gates, cpuIsContended);
        this.routes = new LruMap<>(MAX_ROUTES,
                name -> new Route(new AutomaticLimit(GateSnapshot.Kind.ROUTE, name, gates)),
                route -> route.limit.lastUse());
    }

    Route get(String name) {
        return routes.get(name);
    }

    Collection<Route> all() {
        return routes.values();
    }

    /** Gives {@code root} a ticket in place of its earlier one, or returns the gate that has no place for it. */
    @Nullable PermitGate admit(Root root, Route route, boolean repeatable, boolean sheddable, long remaining,
            long now) {
        AdmissionTicket ticket = new AdmissionTicket(this, root, route, repeatable, now);
        if (AdmissionTicket.of(root) instanceof AdmissionTicket earlier) {
            ticket.replace(earlier);
        }
        for (Route.Use use : sheddable ? route.uses() : List.<Route.Use>of()) {
            if (use.isShedAtAdmission(ticket.isLeftToTheGates())
                    && !use.policy.admits(root, ticket, use, remaining)) {
                root.setTicket(null);
                ticket.release();
                return use.policy.gate;
            }
        }
        root.setTicket(ticket);
        return null;
    }
}
