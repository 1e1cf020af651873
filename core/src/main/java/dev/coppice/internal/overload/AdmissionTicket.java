package dev.coppice.internal.overload;

import dev.coppice.internal.adaptive.QueueDetector;
import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.gate.GatePermit;
import dev.coppice.internal.gate.Requester;
import dev.coppice.internal.report.Awaited;
import dev.coppice.internal.tree.AdmissionPolicy;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.Root;
import dev.coppice.spi.Permit;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One root's admission on one route: the places that are held for it, and the gates that it has used since. */
final class AdmissionTicket implements AdmissionPolicy.Ticket {
    private static final AtomicReferenceFieldUpdater<AdmissionTicket, AutomaticLimit.@Nullable Call> CALL =
            AtomicReferenceFieldUpdater.newUpdater(AdmissionTicket.class, AutomaticLimit.Call.class, "call");
    private static final Set<String> GATES = Stream.of(Bound.Kind.LIMIT, Bound.Kind.POOL, Bound.Kind.CONNECTION,
            Bound.Kind.HOST).map(kind -> kind.word).collect(Collectors.toUnmodifiableSet());

    final Route route;
    final Root root;
    private final Routes routes;
    private final boolean repeatable;
    private final boolean leftToTheGates;
    private final long admittedAt;
    /** Its permit of the {@link CpuGate}. Only the root's own thread writes it. */
    private volatile @Nullable GatePermit cpuPermit;
    /** Its stay under its route's limit. */
    @SuppressWarnings("UnusedVariable") // Read through CALL.
    private volatile AutomaticLimit.@Nullable Call call;
    /** Complete before the root's other threads can see this ticket. */
    private List<Reservation> reservations = List.of();
    // Written under this, once other threads can see this ticket.
    private volatile List<Route.Use> used = List.of();
    private volatile List<Route.Use> exempt = List.of();
    private volatile long inLimitedCalls;

    AdmissionTicket(Routes routes, Root root, Route route, boolean repeatable, long now) {
        this.routes = routes;
        this.root = root;
        this.route = route;
        this.repeatable = repeatable;
        this.leftToTheGates = repeatable || (root.effects().isAllOrNothing() && route.oftenSkipsAGate());
        this.admittedAt = now;
    }

    /** Returns the ticket of a root that has been admitted, and otherwise null. */
    static @Nullable AdmissionTicket of(@Nullable Requester requester) {
        return requester instanceof Root root && root.ticket() instanceof AdmissionTicket ticket ? ticket : null;
    }

    @Override
    public Object route() {
        return route;
    }

    @Override
    public boolean isRepeatable() {
        return repeatable;
    }

    @Override
    public boolean isLeftToTheGates() {
        return leftToTheGates;
    }

    @Override
    public @Nullable Permit enterHost(Node node, String host) {
        return routes.hosts.enter(node, this, host);
    }

    void add(Reservation reservation) {
        reservations = with(reservations, reservation);
    }

    private static <T> List<T> with(List<T> list, T another) {
        return list.isEmpty() ? List.of(another) : Stream.concat(list.stream(), Stream.of(another)).toList();
    }

    /** The root goes on, with a permit of its route's limit or without, and may take {@code allowed}. */
    void begin(@Nullable GatePermit permit, long allowed) {
        call = route.limit.begin(permit, allowed, permit == null && used.isEmpty() ? admittedAt : routes.clock.now());
    }

    /** The root has come to a gate. Its place there is freed and, the first time, its route learns of that. */
    void arriveAt(SheddingPolicy policy) {
        for (Reservation reservation : reservations) {
            if (reservation.gate == policy.gate) {
                reservation.cancel();
            }
        }
        if (Route.Use.find(used, policy) == null) {
            use(policy);
        }
    }

    private synchronized Route.Use use(SheddingPolicy policy) {
        if (Route.Use.find(used, policy) instanceof Route.Use known) {
            return known;
        }
        long now = routes.clock.now();
        Route.Use use = route.arriveAt(policy, now - admittedAt, now);
        used = with(used, use);
        return use;
    }

    /** It waits at a gate that cannot shed it. */
    synchronized void noteExempt(SheddingPolicy policy) {
        if (Route.Use.find(exempt, policy) == null) {
            exempt = with(exempt, use(policy));
        }
    }

    @Override
    @SuppressWarnings("NonAtomicVolatileUpdate") // It is written under this.
    public synchronized void noteLimitedCall(long nanos) {
        inLimitedCalls += nanos;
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
        earlier.close(Permit.Outcome.IGNORED, admittedAt);
    }

    void releaseCpuPermit() {
        if (cpuPermit instanceof GatePermit held) {
            cpuPermit = null;
            held.release(Permit.Outcome.SUCCEEDED);
        }
    }

    @Override
    public void endCall(Permit.Outcome outcome) {
        endCall(outcome, routes.clock.now());
    }

    @Override
    public void release() {
        releaseCpuPermit();
        reservations.forEach(Reservation::cancel);
    }

    @Override
    public void close(Permit.Outcome outcome, long now) {
        endCall(outcome, now);
        release();
        if (!used.isEmpty() || outcome == Permit.Outcome.SUCCEEDED) {
            route.learn(used, exempt, admittedAt, now);
        }
    }

    private void endCall(Permit.Outcome outcome, long now) {
        if (CALL.getAndSet(this, null) instanceof AutomaticLimit.Call own) {
            long took = now - own.startedAt;
            boolean ofTheCpu = hasCpuPermit() || routes.cpuIsContended.getAsBoolean();
            boolean explained = ofTheCpu || (took >= QueueDetector.QUICK
                    && 2 * (inLimitedCalls + root.time().spentIn(AdmissionTicket::isGate, now)) >= took);
            own.end(outcome, explained, now);
            if (explained && (inLimitedCalls > 0 || ofTheCpu)) {
                route.limit.giveWay(now);
            }
        }
    }

    /** A connection pool without a gate has no name. */
    private static boolean isGate(Awaited wait) {
        return wait.subject() != null && GATES.contains(wait.kind());
    }
}
