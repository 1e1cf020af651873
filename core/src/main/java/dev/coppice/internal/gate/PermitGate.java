package dev.coppice.internal.gate;

import dev.coppice.Priority;
import dev.coppice.internal.report.Refusals;
import dev.coppice.internal.timer.Timers;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.spi.Permit;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The gate behind limits, pools, admission and a batch's cap. With a free permit and nobody waiting, the way through
 * takes no lock.
 *
 * <ol>
 *   <li>A newcomer takes a permit only if nobody waits. Waiters have theirs handed over, under the lock.
 *   <li>A waiter raises {@link #waiting} and then looks for a permit; a releaser frees one and then reads
 *       {@code waiting}. So no permit stays free while somebody waits.
 *   <li>A {@link Waiter} is granted, refused or withdrawn under the lock, and leaves the queue in the same step. So one
 *       transition wins, and a permit is taken only for a waiter that gets it.
 *   <li>Waiters are woken after the lock has been released, so that waking may come back to the gate.
 *   <li>A newcomer takes a permit and then reads the capacity again; whoever lowers that writes it and then reads the
 *       permits in use. So no call starts above the new capacity that the reading has missed.
 * </ol>
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // The count of waiters is written only under the lock.
public final class PermitGate extends Permits implements Bound {

    final Timers clock;
    private final GateStats stats = new GateStats();
    private final WakingLock lock = new WakingLock();
    private final FairQueue queue = new FairQueue();
    private final OverloadPolicy policy;

    // Written under the lock.
    private volatile GateLabel label;
    private volatile int maxWaiting;
    private volatile Capacity capacity;
    private volatile int waiting;
    private int adopted;

    /** Makes a gate with fixed permits that is never overloaded. */
    public PermitGate(GateLabel label, int permits, int maxWaiting, Timers clock) {
        this(label, new Capacity.Fixed(permits), maxWaiting, clock, (_, _) -> OverloadPolicy.NONE);
    }

    /** Makes a gate, and its policy. The policy may use the queue while it holds the gate's lock. */
    public PermitGate(GateLabel label, Capacity capacity, int maxWaiting, Timers clock,
            BiFunction<PermitGate, FairQueue, OverloadPolicy> policyFactory) {
        this.label = label;
        this.capacity = capacity;
        this.permits = capacity.permits();
        this.maxWaiting = maxWaiting;
        this.clock = clock;
        this.policy = policyFactory.apply(this, queue);
    }

    /** Takes a permit if one is free and nobody waits. */
    public @Nullable GatePermit tryAcquire(PermitRequest request) {
        GatePermit permit = take(request, false);
        if (permit != null) {
            tellPolicyOf(request);
        }
        return permit;
    }

    private void tellPolicyOf(PermitRequest request) {
        if (request.requester() instanceof Requester root) {
            policy.onArrived(root);
        }
    }

    private @Nullable GatePermit take(PermitRequest request, boolean locked) {
        for (long seen = look(); waiting == 0 && hasFree(seen); seen = look()) {
            GatePermit permit = new GatePermit(this, request, clock.now(), null);
            if (takeIfStill(seen)) {
                if (locked || hasFree(seen)) {
                    request.noteGranted();
                    return permit;
                }
                giveBack(); // The capacity has shrunk since it was read.
                if (waiting > 0) {
                    runLocked(() -> handOver(clock.now()));
                }
            }
        }
        return null;
    }

    /** Counts a caller that was rejected without joining the queue. */
    public void countRefused(Priority priority, GateSnapshot.Reason reason) {
        stats.recordRefusal(priority, reason, clock.now());
    }

    /** Grants, refuses or queues a waiter, unless it has already been withdrawn. */
    public void join(Waiter waiter, Waiter.Mode mode) {
        lock.lock();
        try {
            if (waiter.state() != Waiter.State.WAITING) {
                return;
            }
            if (take(waiter.request, true) instanceof GatePermit free) {
                waiter.grant(free);
                lock.wakeLater(waiter);
            } else {
                enqueue(waiter, mode, clock.now());
            }
        } finally {
            lock.unlockAndWake();
        }
        tellPolicyOf(waiter.request);
    }

    private void enqueue(Waiter waiter, Waiter.Mode mode, long now) {
        waiter.prepare(this, mode, now);
        queue.add(waiter, now);
        stats.onset.noteQueued(waiting == 0, now);
        if (waiting++ == 0) {
            stats.movedAt = now;
        }
        capacity.keepTime(now);
        permits = capacity.permits();
        handOver(now);
        if (waiter.state() != Waiter.State.WAITING) {
            return;
        }
        if (mode == Waiter.Mode.NO_WAIT || waiter.isTooLate(now)) {
            dequeue(waiter); // It has not waited, so it is no part of the mean.
            refuse(waiter, mode == Waiter.Mode.NO_WAIT ? Waiter.Refusal.MAY_NOT_WAIT : Waiter.Refusal.TOO_LATE, now);
            return;
        }
        if (waiter.interactive) {
            policy.onQueued(waiter, now);
        }
        if (mode == Waiter.Mode.WAIT_IF_ROOM && waiting > maxWaiting && waiter.state() == Waiter.State.WAITING) {
            Waiter surplus = queue.surplus(waiter);
            if (surplus == waiter) {
                dequeue(waiter);
            }
            refuse(surplus, Waiter.Refusal.QUEUE_FULL, now);
        }
    }

    /** Rejects a group of waiters. For the policy, which holds the lock. */
    public void shed(WaiterGroup victim, long now) {
        while (victim.size() > 0) {
            refuse(victim.waiters.first(), Waiter.Refusal.SHED, now);
        }
    }

    /** Rejects the oldest waiters of a flow, as far as they are too late already. For the policy too. */
    public void refuseLate(Flow flow, long now) {
        while (flow.groups.size() > 0 && flow.groups.first().waiters.first().isTooLate(now)) {
            refuse(flow.groups.first().waiters.first(), Waiter.Refusal.TOO_LATE, now);
        }
    }

    /** Grants a permit, free or not, to a waiter that is still waiting or has not yet joined. */
    public void force(Waiter waiter) {
        runLocked(() -> {
            if (waiter.state() == Waiter.State.WAITING) {
                long now = clock.now();
                if (waiter.group == null) {
                    waiter.prepare(this, Waiter.Mode.WAIT_REGARDLESS, now);
                }
                takeRegardless();
                grant(waiter, null, now);
            }
        });
    }

    public List<Waiter> waiters() {
        return callLocked(queue::waiters);
    }

    /** Takes a waiter back, and says whether it was still waiting. */
    public boolean withdraw(Waiter waiter) {
        return end(waiter, null);
    }

    /** Refuses a waiter, and says whether it was still waiting. */
    public boolean evict(Waiter waiter, Waiter.Refusal why) {
        return end(waiter, why);
    }

    private boolean end(Waiter waiter, Waiter.@Nullable Refusal why) {
        if (waiter.state() != Waiter.State.WAITING) {
            return false;
        }
        lock.lock();
        try {
            if (waiter.state() != Waiter.State.WAITING) {
                return false;
            }
            long now = clock.now();
            if (why != null) {
                refuse(waiter, why, now);
                return true;
            }
            if (dequeue(waiter)) {
                stats.recordWithdrawn(now - waiter.since, now);
            }
            waiter.withdraw(now);
            lock.wakeLater(waiter);
            return true;
        } finally {
            lock.unlockAndWake();
        }
    }

    private void refuse(Waiter waiter, Waiter.Refusal why, long now) {
        if (dequeue(waiter)) {
            stats.recordEvicted(Math.max(0, now - waiter.since));
        }
        waiter.refuse(why, now);
        lock.wakeLater(waiter);
        stats.recordRefusal(waiter.request.priority(), why.countedAs, now);
        if (why == Waiter.Refusal.TOO_LATE) {
            policy.onTooLate(waiter.request, now);
        } else if (why == Waiter.Refusal.WAITED_TOO_LONG && waiter.interactive) {
            policy.onWaitedTooLong(now);
        }
    }

    private boolean dequeue(Waiter waiter) {
        if (!queue.remove(waiter)) {
            return false;
        }
        waiting--;
        policy.onDequeued();
        return true;
    }

    void takeBack(GatePermit permit, Permit.Outcome outcome) {
        int inUse = inUse();
        giveBack();
        long now = clock.now();
        long held = now - permit.grantedAt;
        policy.onReleased(permit.holder, held, outcome, now);
        if (waiting > 0 || capacity.adapts() || permit.flow != null) {
            runLocked(() -> {
                if (permit.flow != null) {
                    permit.flow.noteReleased(held, now);
                }
                capacity.observe(now, held, permit.latency(held), outcome, inUse, waiting);
                permits = capacity.permits();
                handOver(now);
            });
        }
        stats.recordHold(held, outcome);
    }

    /** A lower capacity takes effect as permits come back. */
    public void resize(int to) {
        runLocked(() -> setCapacity(capacity.resized(to)));
    }

    /**
     * Counts calls that began without a permit as holding one, in place of those that it has counted so far.
     *
     * @param running how many they are. It is asked under the lock, and may change the {@link #source}.
     */
    public void adopt(IntSupplier running) {
        runLocked(() -> {
            int count = running.getAsInt();
            addInUse(count - adopted);
            adopted = count;
            setCapacity(capacity);
        });
    }

    /** Changes its settings. Whoever is in its queue stays there, even if that is now too long. */
    public void reconfigure(GateLabel newLabel, UnaryOperator<Capacity> change, int newMaxWaiting) {
        runLocked(() -> {
            label = newLabel;
            maxWaiting = newMaxWaiting;
            setCapacity(change.apply(capacity));
        });
    }

    private void setCapacity(Capacity next) {
        capacity = next;
        permits = next.permits();
        handOver(clock.now());
    }

    private void handOver(long now) {
        for (long seen = look(); waiting > 0 && hasFree(seen); seen = look()) {
            Waiter next = queue.next(now, pace());
            if (next.isTooLate(now)) {
                refuse(next, Waiter.Refusal.TOO_LATE, now);
            } else if (takeIfStill(seen)) {
                grant(next, queue.serve(next), now);
            }
        }
    }

    private void grant(Waiter waiter, @Nullable Flow flow, long now) {
        long at = Math.max(now, waiter.since); // The clock may have been read before the lock was had.
        dequeue(waiter);
        stats.recordGranted(at - waiter.since, at);
        waiter.request.noteGranted();
        waiter.grant(new GatePermit(this, waiter.request, at, flow));
        lock.wakeLater(waiter);
    }

    /** Runs {@code action} under the lock, which is not reentrant. */
    public void runLocked(Runnable action) {
        lock.lock();
        try {
            action.run();
        } finally {
            lock.unlockAndWake();
        }
    }

    /** The same, with a result. */
    public <T extends @Nullable Object> T callLocked(Supplier<T> action) {
        lock.lock();
        try {
            return action.get();
        } finally {
            lock.unlockAndWake();
        }
    }

    /** Returns the usual time between two permits, while all are in use. */
    public long pace() {
        return stats.recentHold.nanos() / Math.max(1, permits);
    }

    public OverloadPolicy policy() {
        return policy;
    }

    public Timers clock() {
        return clock;
    }

    /** Returns what sets its permits. Use that only under the lock. */
    public Capacity source() {
        return capacity;
    }

    @Override
    public boolean wasOverloadedWithin(long span) {
        return policy.wasOverloadedWithin(span);
    }

    @Override
    public boolean adapts() {
        return capacity.adapts();
    }

    /** The recent mean of the holds that no deadline or failure cut short, or zero. */
    public long wholeHold() {
        return stats.wholeHold.nanos();
    }

    public CutHolds cutHolds() {
        return new CutHolds(stats.cutHolds.sum(), stats.totalCutHold.total(), stats.longestCutHold);
    }

    /** Returns for how long its queue has not moved, or zero if nobody waits. */
    public long stalledFor() {
        return waiting == 0 ? 0 : Math.max(0, clock.now() - stats.movedAt);
    }

    /** See {@link Onset#rate}. */
    public double onsetRate() {
        return stats.onset.rate();
    }

    public GateSnapshot snapshot() {
        return snapshot(0);
    }

    /** Takes the saturation, which only the watchdog's samples can tell. */
    public GateSnapshot snapshot(double saturation) {
        return stats.snapshot(this, label.kind(), capacity.baseline(), saturation, clock.now());
    }

    @Override
    public Kind kind() {
        return label.boundKind();
    }

    @Override
    public String name() {
        return label.name();
    }

    @Override
    public int waiting() {
        return waiting;
    }

    @Override
    public int maxWaiting() {
        return maxWaiting;
    }

    @Override
    public Refusals refusals() {
        return stats.refusals;
    }

    @Override
    public String remedy() {
        return label.remedy();
    }

    public GateLabel label() {
        return label;
    }
}
