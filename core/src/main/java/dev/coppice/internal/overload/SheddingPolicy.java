package dev.coppice.internal.overload;

import dev.coppice.Priority;
import dev.coppice.internal.gate.Capacity;
import dev.coppice.internal.gate.FairQueue;
import dev.coppice.internal.gate.GateLabel;
import dev.coppice.internal.gate.OverloadPolicy;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.gate.PriorityLevel;
import dev.coppice.internal.gate.Requester;
import dev.coppice.internal.gate.TenantQueue;
import dev.coppice.internal.gate.WaiterGroup;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.util.Nanos;
import dev.coppice.internal.util.RecentMean;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.spi.Permit;
import org.jspecify.annotations.Nullable;

/**
 * The {@link OverloadPolicy} of limits, pools and the CPU. While its gate is overloaded, it keeps the queue just long
 * enough for every permit to stay in use: first by rejecting requests at admission, and else from the queue.
 */
public final class SheddingPolicy implements OverloadPolicy {
    private static final int LEAST_TARGET = 4;
    /** The weight of a reservation for a root that is sure to come. Whole numbers add up to zero again. */
    private static final int CERTAIN = 1024;

    final PermitGate gate;
    final OverloadDetector detector = new OverloadDetector();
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

    /** Returns the length at which admission keeps the queue: a wait of one hold. */
    static int targetLength(int permits) {
        return Math.max(LEAST_TARGET, permits);
    }

    /** Returns the length that a queue at its target may reach by chance. */
    private int toleratedLength() {
        return targetLength(gate.capacity()) * 4 / 3;
    }

    @Override
    public void onArrived(Requester requester) {
        if (AdmissionTicket.of(requester) instanceof AdmissionTicket ticket) {
            ticket.arriveAt(this);
        }
        if (requester.isInteractive()) {
            detector.noteUse(clock);
        }
    }

    @Override
    public long slack(Requester requester, long remaining) {
        return remaining != Nanos.FOREVER && usualHold(requester) instanceof RecentMean hold && hold.isKnown()
                ? Math.max(0, remaining - hold.nanos()) : Nanos.FOREVER;
    }

    /** Only a permit corrects a route's usual hold, so a route that is always too late would otherwise stay so. */
    @Override
    public void onTooLate(Requester requester) {
        if (usualHold(requester) instanceof RecentMean hold) {
            hold.add(hold.nanos() / 4 * 3);
        }
    }

    private @Nullable RecentMean usualHold(@Nullable Requester requester) {
        return AdmissionTicket.of(requester) instanceof AdmissionTicket ticket
                && Route.Use.find(ticket.route.uses(), this) instanceof Route.Use use ? use.hold : null;
    }

    @Override
    public void onQueued(@Nullable Requester requester, long now) {
        int permits = gate.capacity();
        boolean overloaded = detector.isOverloaded(now) || detector.judge(now, queue, permits, gate.granted(),
                requester == null ? 0 : requester.queuedFor(), gate.isSeekingCapacity());
        if (!overloaded || queue.interactive() <= toleratedLength()) {
            return;
        }
        detector.noteShed(now, permits);
        while ((gate.adapts() || AdmissionTicket.of(requester) != null) && victim() instanceof WaiterGroup victim) {
            gate.shed(victim, now);
        }
    }

    /**
     * Returns the next root to shed, if the queue can spare one: of the lowest priority, the tenant with most waiters
     * loses its oldest root, whose client is the likeliest to have gone.
     */
    private @Nullable WaiterGroup victim() {
        int fromHereUp = queue.interactive();
        for (int index = queue.levels().size() - 1; index >= 0 && fromHereUp > toleratedLength(); index--) {
            PriorityLevel level = queue.levels().get(index);
            int higher = fromHereUp - level.interactive();
            if (level.interactive() > 0 && level.oldestSheddable(starves(higher)) instanceof WaiterGroup victim) {
                return fromHereUp - victim.interactive() >= targetLength(gate.capacity()) ? victim : null;
            }
            fromHereUp = higher;
        }
        return null;
    }

    /** Returns true if so many wait with a higher priority that a lower one would get no turn. */
    private boolean starves(int higher) {
        return 2 * higher >= targetLength(gate.capacity());
    }

    @Override
    public void onDequeued() {
        detector.noteLength(queue, gate.capacity());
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
            if (usualHold(holder) instanceof RecentMean hold) {
                hold.add(held);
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

    /** Holds a place in the queue for a root that is being admitted, or returns null if there is none. */
    @Nullable Reservation tryReserve(Requester root, Route.Use use) {
        return gate.<@Nullable Reservation>callLocked(() -> reserve(root, use));
    }

    private @Nullable Reservation reserve(Requester root, Route.Use use) {
        double servedMeanwhile = (double) use.lead.nanos() / Math.max(1, gate.pace());
        double places = targetLength(gate.capacity()) + Math.rint(servedMeanwhile);
        PriorityLevel own = queue.level(root.priority());
        int higher = 0;
        for (PriorityLevel level : queue.levels().subList(0, queue.levels().indexOf(own))) {
            higher += level.interactive();
            places -= demand(level.interactive(), level.reserved());
        }
        TenantQueue tenant = own.tenant(root.tenant());
        double taken = demand(own.interactive(), own.reserved());
        boolean underItsShare =
                demand(tenant.interactive(), tenant.reserved()) < places / own.tenantCount() && taken < 2 * places;
        if (starves(higher) || (taken >= places && !underItsShare)) {
            own.dropIfUnused(tenant);
            return null;
        }
        return new Reservation(gate, tenant, Math.max(1, (int) (use.chanceOfComing() * CERTAIN)));
    }

    private static double demand(int waiters, long reserved) {
        return waiters + Math.rint((double) reserved / CERTAIN);
    }

    /** Only a rejection that was {@code needed} keeps the gate overloaded, or an idle one could go on rejecting. */
    void countShedAtAdmission(Priority priority, boolean needed) {
        if (needed) {
            long now = clock.now();
            gate.runLocked(() -> detector.noteShed(now, gate.capacity()));
        }
        gate.countRefused(priority, GateSnapshot.Reason.DOOR);
    }
}
