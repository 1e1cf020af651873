package dev.coppice.internal.overload;

import dev.coppice.internal.gate.GatePermit;
import dev.coppice.internal.gate.Requester;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.tree.AdmissionPolicy;
import dev.coppice.internal.tree.Root;
import dev.coppice.spi.Permit;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One root's admission on one route: the places that are held for it, and the gates that it has used since. */
final class AdmissionTicket implements AdmissionPolicy.Ticket {
    final Route route;
    /** Its permit of the {@link CpuGate}. Only the root's own thread writes it. */
    private volatile @Nullable GatePermit cpuPermit;
    private final boolean repeatable;
    private final Timers clock;
    private final long admittedAt;
    /** Complete before the root's other threads can see this ticket. */
    private List<Reservation> reservations = List.of();
    /** Written under this, once other threads can see this ticket. */
    private volatile List<Route.Use> used = List.of();

    AdmissionTicket(Route route, boolean repeatable, Timers clock) {
        this.route = route;
        this.repeatable = repeatable;
        this.clock = clock;
        this.admittedAt = clock.now();
    }

    /** Returns the ticket of a root that has been admitted, and otherwise null. */
    static @Nullable AdmissionTicket of(@Nullable Requester requester) {
        return requester instanceof Root root && root.ticket() instanceof AdmissionTicket ticket ? ticket : null;
    }

    @Override
    public boolean isRepeatable() {
        return repeatable;
    }

    void add(Reservation reservation) {
        reservations = Stream.concat(reservations.stream(), Stream.of(reservation)).toList();
    }

    /** The root has come to a gate. Its place there is freed and, the first time, its route learns of that. */
    void arriveAt(SheddingPolicy policy) {
        for (Reservation reservation : reservations) {
            if (reservation.gate == policy.gate) {
                reservation.cancel();
            }
        }
        if (Route.Use.find(used, policy) == null) {
            noteFirstUse(policy);
        }
    }

    private synchronized void noteFirstUse(SheddingPolicy policy) {
        if (Route.Use.find(used, policy) == null) {
            Route.Use use = route.arriveAt(policy, clock.now() - admittedAt);
            used = used.isEmpty() ? List.of(use) : Stream.concat(used.stream(), Stream.of(use)).toList();
        }
    }

    boolean hasCpuPermit() {
        return cpuPermit != null;
    }

    void setCpuPermit(@Nullable GatePermit permit) {
        cpuPermit = permit;
    }

    /** Takes over from the same root's earlier ticket. It keeps the CPU permit, so that it does not queue twice. */
    void replace(AdmissionTicket earlier) {
        cpuPermit = earlier.cpuPermit;
        earlier.cpuPermit = null;
        if (earlier.route == route) {
            used = earlier.used;
        }
        earlier.close();
    }

    void releaseCpuPermit() {
        if (cpuPermit instanceof GatePermit held) {
            cpuPermit = null;
            held.release(Permit.Outcome.SUCCEEDED);
        }
    }

    @Override
    public void release() {
        releaseCpuPermit();
        reservations.forEach(Reservation::cancel);
    }

    @Override
    public void close() {
        release();
        if (!route.uses().isEmpty()) {
            route.learn(used, clock.now() - admittedAt);
        }
    }
}
