package dev.coppice.internal.overload;

import dev.coppice.Priority;
import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.gate.Capacity;
import dev.coppice.internal.gate.FairQueue;
import dev.coppice.internal.gate.Flow;
import dev.coppice.internal.gate.GateLabel;
import dev.coppice.internal.gate.OverloadPolicy;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.gate.PermitRequest;
import dev.coppice.internal.gate.PriorityLevel;
import dev.coppice.internal.gate.Requester;
import dev.coppice.internal.gate.Waiter;
import dev.coppice.internal.gate.WaiterGroup;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.util.Nanos;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.spi.Permit;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The {@link OverloadPolicy} of every gate that can shed. While its gate is overloaded, it keeps the queue just long
 * enough for every permit to stay in use: first by rejecting requests at admission, and else from the queue. At any
 * time, it rejects a request that could not both wait and finish by its deadline.
 */
public final class SheddingPolicy implements OverloadPolicy {
    private static final int LEAST_TARGET = 4;
    private static final int LEAST_OF_A_TENANT = 5;
    private static final int MAX_TENANTS_HOLDS = 512;
    /** A route whose holds are under this part of the gate's typical one takes up less of the queue. */
    private static final double BRIEF = 0.25;
    /** A wait of one hold is kept down to this time, but not to under a quarter of the hold. */
    private static final double TARGET_WAIT = TimeUnit.MILLISECONDS.toNanos(110);

    final PermitGate gate;
    final OverloadDetector detector = new OverloadDetector();
    /** A tenant gets its entry while callers wait. */
    private final LruMap<TenantsUse, UsualHold> tenantsHolds =
            new LruMap<>(MAX_TENANTS_HOLDS, _ -> new UsualHold(), UsualHold::lastAt);
    private final FairQueue queue;
    private final Timers clock;

    private SheddingPolicy(PermitGate gate, FairQueue queue) {
        this.gate = gate;
        this.queue = queue;
        this.clock = gate.clock();
    }

    /** Makes a gate that has this policy. */
    public static PermitGate newGate(GateLabel label, Capacity capacity, int maxWaiting, Timers clock) {
        return new PermitGate(label, capacity, maxWaiting, clock, SheddingPolicy::new);
    }

    /** Returns that of a gate from {@link #newGate}. */
    public static SheddingPolicy of(PermitGate gate) {
        return (SheddingPolicy) gate.policy();
    }

    /** Has background work give way to requests from now on. */
    public void preferRequests() {
        queue.preferRequests();
    }

    /** Returns the length at which admission keeps the queue. */
    private int targetLength() {
        double holds = Math.clamp(TARGET_WAIT / Math.max(1, detector.typicalHold()), 0.25, 1);
        return Math.max(LEAST_TARGET, (int) Math.round(holds * gate.capacity()));
    }

    /** The same, as a weight. */
    private long target() {
        return (long) targetLength() * Flow.WHOLE;
    }

    /** Returns the weight that a queue at its target may reach by chance. */
    private long tolerated() {
        int alone = targetLength() * 4 / 3;
        int ofTwoTenants = 2 * leastOfATenant();
        boolean widened = ofTwoTenants > alone && queue.levels().stream().anyMatch(level -> level.busyTenants() > 1);
        return (long) (widened ? ofTwoTenants : alone) * Flow.WHOLE;
    }

    /** Returns a tenant's places beside another at a small gate. A small tenant's requests also come in clusters. */
    private int leastOfATenant() {
        return gate.capacity() < 2 * LEAST_OF_A_TENANT ? LEAST_OF_A_TENANT : 0;
    }

    @Override
    public void onArrived(Requester requester) {
        if (AdmissionTicket.of(requester) instanceof AdmissionTicket ticket) {
            ticket.arriveAt(this);
            queue.preferRequests();
        }
        if (requester.isInteractive() && detector.isUnused()) {
            detector.noteUse(clock.now());
        }
    }

    @Override
    public long slack(PermitRequest request, long now) {
        Requester root = request.requester();
        long hold = root != null && useOf(root) instanceof Route.Use use ? expectedHold(root, use)
                : gate.source().expectedHold();
        if (root == null || request.remaining == Nanos.FOREVER || hold == 0) {
            return Nanos.FOREVER;
        }
        if (!request.hasHadPermit() && wouldBeLate(root, root.route(), hold, request.remaining, now)) {
            return 0;
        }
        long spare = Math.max(0, request.remaining - hold);
        return Math.max(spare - hold / 4, spare / 2); // Or half of those with the least time would waste their permit.
    }

    /** The wait is the least that there can be: as if the root's own flow got every permit. */
    private boolean wouldBeLate(Requester root, @Nullable Object route, long hold, long remaining, long now) {
        Flow own = queue.level(root.priority()).find(root.tenant(), route);
        if (own != null) {
            gate.refuseLate(own, now);
        }
        if (detector.isCold(now) || gate.source().isSeeking()) {
            return false;
        }
        int permits = gate.capacity();
        int ahead = (own == null ? 0 : own.waiting()) + Math.max(0, gate.inUse() - permits);
        return ahead > 0 && (double) ahead * hold / Math.max(1, permits) > remaining - hold;
    }

    /** Returns zero if it is not known. */
    private long expectedHold(Requester root, Route.Use use) {
        long ofTheGate = gate.source().expectedHold();
        return ofTheGate > 0 ? ofTheGate : usualHold(root, use).nanos();
    }

    /** Goes by the root's tenant and route, or else by its route. */
    private UsualHold usualHold(Requester root, Route.Use use) {
        return tenantsHolds.find(new TenantsUse(root.tenant(), use)) instanceof UsualHold own && own.nanos() > 0
                ? own : use.hold;
    }

    @Override
    public int weight(@Nullable Requester root) {
        return root != null && useOf(root) instanceof Route.Use use
                ? weightOf(expectedHold(root, use)) : Flow.WHOLE;
    }

    private int weightOf(long hold) {
        double part = hold / Math.max(1, detector.typicalHold());
        return part > 0 && part < BRIEF ? (int) Math.ceil(part * Flow.WHOLE) : Flow.WHOLE;
    }

    @Override
    public void onTooLate(PermitRequest request, long now) {
        if (request.requester() instanceof Requester root) {
            noteTooLate(root, useOf(root), now);
            shedIfOverloaded(root, root.route() != null, request.remaining, now);
        }
    }

    @Override
    public void onWaitedTooLong(long now) {
        detector.noteTooLate(length(), false, now);
    }

    private void noteTooLate(Requester root, Route.@Nullable Use use, long now) {
        detector.noteTooLate(length(), gate.source().isOnTrial(), now);
        if (use != null) {
            usualHold(root, use).noteTooLate(now);
        }
    }

    private OverloadDetector.Length length() {
        return new OverloadDetector.Length(queue.interactive(), queue.interactiveGroups(), targetLength());
    }

    private Route.@Nullable Use useOf(@Nullable Requester requester) {
        return AdmissionTicket.of(requester) instanceof AdmissionTicket ticket
                ? Route.Use.find(ticket.route.uses(), this) : null;
    }

    @Override
    public void onQueued(Waiter waiter, long now) {
        Requester root = waiter.request.requester();
        if (AdmissionTicket.of(root) instanceof AdmissionTicket ticket && !waiter.mayBeShed()) {
            ticket.noteExempt(this);
        }
        shedIfOverloaded(root, AdmissionTicket.of(root) != null, waiter.request.remaining, now);
    }

    private void shedIfOverloaded(@Nullable Requester root, boolean admitted, long remaining, long now) {
        boolean overloaded = detector.isOverloaded(now) || detector.judge(now, gate, length(),
                root == null ? 0 : root.queuedFor(), admitted ? remaining : Nanos.FOREVER);
        if (!overloaded || queue.work() <= tolerated()) {
            return;
        }
        detector.noteShed(now, gate.capacity());
        while ((gate.adapts() || admitted) && victim() instanceof WaiterGroup victim) {
            gate.shed(victim, now);
        }
    }

    /**
     * Returns the next root to shed, if the queue can spare one: of the lowest priority, the flow with most work
     * waiting loses its oldest root, whose client is the likeliest to have gone.
     */
    private @Nullable WaiterGroup victim() {
        long fromHereUp = queue.work();
        for (int index = queue.levels().size() - 1; index >= 0 && fromHereUp > tolerated(); index--) {
            PriorityLevel level = queue.levels().get(index);
            long higher = fromHereUp - level.work();
            if (level.work() > 0 && level.oldestSheddable(target(), starves(higher)) instanceof WaiterGroup victim) {
                return fromHereUp - victim.work() >= target() ? victim : null;
            }
            fromHereUp = higher;
        }
        return null;
    }

    /** Returns true if so much waits with a higher priority that a lower one would get no turn. */
    private boolean starves(long higher) {
        return 2 * higher >= target() && higher >= (LEAST_TARGET - 1) * Flow.WHOLE;
    }

    @Override
    public void onDequeued() {
        detector.noteLength(length());
    }

    @Override
    public void onReleased(@Nullable Requester holder, long held, Permit.Outcome outcome, long now) {
        if (detector.mayBeOverloaded()) {
            gate.runLocked(() -> {
                if (queue.interactive() == 0) {
                    detector.noteUnwanted(now);
                }
            });
        }
        if (outcome != Permit.Outcome.IGNORED) {
            detector.noteHold(held, gate.capacity());
            if (AdmissionTicket.of(holder) instanceof AdmissionTicket ticket) {
                noteHold(ticket, held, now);
            }
        }
    }

    private void noteHold(AdmissionTicket ticket, long held, long now) {
        if (gate.adapts() && gate.kind() == Bound.Kind.LIMIT) {
            ticket.noteLimitedCall(held);
        }
        if (Route.Use.find(ticket.route.uses(), this) instanceof Route.Use use) {
            use.hold.add(held, now);
            TenantsUse key = new TenantsUse(ticket.root.tenant(), use);
            if ((gate.waiting() > 0 ? tenantsHolds.get(key) : tenantsHolds.find(key)) instanceof UsualHold own) {
                own.add(held, now);
            }
        }
    }

    @Override
    public boolean isOverloaded() {
        return detector.mayBeOverloaded() && detector.isOverloaded(clock.now());
    }

    @Override
    public boolean wasOverloadedWithin(long span) {
        return detector.wasOverloadedWithin(span, clock.now());
    }

    /** Returns false, and counts it, if a root that is being admitted would find no place, or would be too late. */
    boolean admits(Requester root, AdmissionTicket ticket, Route.Use use, long remaining) {
        if (isOverloaded()) {
            if (gate.callLocked(() -> reserve(root, ticket, use))) {
                return true;
            }
            countShedAtAdmission(root.priority(), gate.inUse() >= gate.capacity());
            return false;
        }
        if (remaining == Nanos.FOREVER || gate.waiting() == 0
                || gate.callLocked(() -> isInTime(root, ticket.route, use, remaining))) {
            return true;
        }
        gate.countRefused(root.priority(), GateSnapshot.Reason.DEADLINE);
        return false;
    }

    private boolean isInTime(Requester root, Route route, Route.Use use, long remaining) {
        long now = clock.now();
        long hold = expectedHold(root, use);
        if (hold == 0 || !wouldBeLate(root, route, hold, remaining, now)) {
            return true;
        }
        noteTooLate(root, use, now);
        shedIfOverloaded(root, true, remaining, now);
        return false;
    }

    private boolean reserve(Requester root, AdmissionTicket ticket, Route.Use use) {
        double servedMeanwhile = (double) use.lead.nanos() / Math.max(1, gate.pace());
        double places = targetLength() + Math.rint(servedMeanwhile);
        PriorityLevel own = queue.level(root.priority());
        long higher = 0;
        for (PriorityLevel level : queue.levels().subList(0, queue.levels().indexOf(own))) {
            higher += level.work();
            places -= places(level.demand());
        }
        Flow flow = own.flow(root.tenant(), ticket.route);
        int weight = weightOf(expectedHold(root, use));
        double taken = places(own.demand());
        int tenants = own.busyTenants() + (flow.tenant.demand() > 0 ? 0 : 1);
        double ofTheTenant = tenants > 1 ? Math.max(places / tenants, leastOfATenant()) : places;
        double ofTheFlow = ofTheTenant / (flow.tenant.busyFlows() + (flow.demand() > 0 ? 0 : 1));
        boolean underItsShare = taken < 2 * Math.max(places, ofTheTenant)
                && places(flow.demand()) < (weight < Flow.WHOLE ? ofTheTenant : ofTheFlow)
                && places(flow.tenant.demand()) < 2 * ofTheTenant;
        if (starves(higher) || (taken >= places && !underItsShare)) {
            own.dropIfUnused(flow);
            return false;
        }
        ticket.add(new Reservation(gate, flow, Math.max(1, (int) (use.chanceOfComing() * weight))));
        return true;
    }

    private static double places(long weight) {
        return Math.rint((double) weight / Flow.WHOLE);
    }

    /** Only a rejection that was {@code needed} keeps the gate overloaded, or an idle one could go on rejecting. */
    void countShedAtAdmission(Priority priority, boolean needed) {
        if (needed) {
            long now = clock.now();
            gate.runLocked(() -> detector.noteShed(now, gate.capacity()));
        }
        gate.countRefused(priority, GateSnapshot.Reason.DOOR);
    }

    private record TenantsUse(@Nullable String tenant, Route.Use use) {}
}
