package dev.coppice.internal.gate;

import static java.util.Objects.requireNonNull;

import dev.coppice.Priority;
import dev.coppice.internal.report.Refusals;
import dev.coppice.internal.timer.Timers;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.spi.Permit;
import java.time.Duration;
import java.util.List;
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
 *   <li>A {@link Waiter} is granted, refused or withdrawn under the lock, and leaves the line in the same step. So one
 *       transition wins, and a permit is taken only for a waiter that gets it.
 *   <li>Waiters are woken after the lock has been released, so that waking may come back to the gate.
 *   <li>A newcomer takes a permit and then reads the capacity again; whoever lowers that writes it and then reads the
 *       permits in use. So no call starts above the new capacity that the reading has missed.
 * </ol>
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // The count of waiters is written only under the lock.
public final class PermitGate extends Permits implements Bound {

    final Timers clock;
    final StandingQueue standing = new StandingQueue();
    final Reservations reservations;
    private final GateTally tally;
    private final HoldTimer holds;
    private final WakingLock lock = new WakingLock();

    // Written under the lock.
    private volatile GateLabel label;
    private volatile int maxWaiting;
    private volatile Capacity capacity;
    private volatile int waiting;

    // Guarded by the lock.
    private final Line line = new Line();
    private final Shedder shedder = new Shedder(line);

    public PermitGate(GateLabel label, int permits, int maxWaiting, Timers clock) {
        this(label, new Capacity.Fixed(permits), maxWaiting, clock);
    }

    public PermitGate(GateLabel label, Capacity capacity, int maxWaiting, Timers clock) {
        this.label = label;
        this.capacity = capacity;
        this.permits = capacity.permits();
        this.maxWaiting = maxWaiting;
        this.clock = clock;
        this.holds = new HoldTimer(clock.now(), !capacity.adapts());
        this.tally = new GateTally(holds);
        this.reservations = new Reservations(this, lock, shedder, tally);
    }

    /**
     * Takes a permit without making its object, if one is free and would not be timed, so that its outcome would go
     * unheard anyway. The caller must call {@link #releaseUntimed}, once.
     */
    public boolean tryAcquireUntimed() {
        long seen = look();
        return waiting == 0 && hasFree(seen) && holds.weightOf(numberOf(seen)) == 0 && takeIfFree(seen);
    }

    /** Without the lock, the permits may have shrunk since they were read. */
    private boolean takeIfFree(long seen) {
        if (!takeIfStill(seen)) {
            return false;
        }
        if (hasFree(seen)) {
            return true;
        }
        releaseUntimed();
        return false;
    }

    public void releaseUntimed() {
        giveBack();
        if (waiting > 0) {
            serveWaiters(clock.now());
        }
    }

    /** The same for a permit that is timed in place of many. Whose it is matters no more than theirs did. */
    public @Nullable GatePermit tryAcquireSample() {
        return holds.isSampling() ? take(Claim.ANONYMOUS) : null;
    }

    /** Takes a permit if one is free and nobody waits. */
    public @Nullable GatePermit tryAcquire(Claim claim) {
        GatePermit permit = take(claim);
        if (permit != null && claim.pass instanceof Pass pass) {
            reservations.stopExpecting(pass);
        }
        return permit;
    }

    private @Nullable GatePermit take(Claim claim) {
        for (long seen = look(); waiting == 0 && hasFree(seen); seen = look()) {
            int weight = holds.weightOf(numberOf(seen));
            // It is made first, so that a full heap costs no permit.
            GatePermit permit = weight == 0 ? new GatePermit(this) : new GatePermit.Timed(this, claim);
            if (takeIfFree(seen)) {
                if (weight > 0) {
                    holds.start((GatePermit.Timed) permit, weight, numberOf(seen), clock.now());
                }
                claim.notePassed();
                return permit;
            }
        }
        return null;
    }

    /** Counts a caller that found no permit, and will not wait for one. */
    public void countRefused(Priority priority) {
        tally.recordRefusal(priority, GateSnapshot.Reason.FULL, clock.now());
    }

    /** Grants, refuses or lines up a waiter, unless it has already been withdrawn. */
    public void join(Waiter waiter, Waiter.Mode mode) {
        lock.lock();
        try {
            if (waiter.state() != Waiter.State.WAITING) {
                return;
            }
            if (waiter.claim.pass instanceof Pass pass) {
                shedder.stopExpecting(pass);
            }
            if (take(waiter.claim) instanceof GatePermit free) {
                waiter.grant(free);
                lock.wakeLater(waiter);
            } else {
                lineUp(waiter, mode, clock.now());
            }
        } finally {
            lock.unlockAndWake();
        }
    }

    private void lineUp(Waiter waiter, Waiter.Mode mode, long now) {
        waiter.prepare(this, mode, capacity.adapts(), now);
        line.add(waiter, now);
        if (waiting++ == 0) {
            tally.movedAt = now;
        }
        capacity.keepTime(now);
        permits = capacity.permits();
        handOver(now);
        if (waiter.state() != Waiter.State.WAITING) {
            return;
        }
        if (mode == Waiter.Mode.NO_WAIT || waiter.isTooLate(now)) {
            leaveLine(waiter); // It has not waited, so it is no part of the mean.
            refuse(waiter, mode == Waiter.Mode.NO_WAIT ? Waiter.Refusal.MAY_NOT_WAIT : Waiter.Refusal.TOO_LATE, now);
            return;
        }
        if (waiter.counted) {
            shedIfOverloaded(waiter.claim, now);
        }
        if (mode == Waiter.Mode.WAIT_IF_ROOM && waiting > maxWaiting && waiter.state() == Waiter.State.WAITING) {
            Waiter surplus = line.surplus(waiter);
            if (surplus == waiter) {
                leaveLine(waiter);
            }
            refuse(surplus, Waiter.Refusal.LINE_FULL, now);
        }
    }

    private void shedIfOverloaded(Claim newcomer, long now) {
        boolean stands = standing.stands(now)
                || standing.judge(now, line, permits, granted(), newcomer.queuedFor(), capacity.isSeeking());
        if (!stands || !shedder.overflows(permits)) {
            return;
        }
        standing.noteShed(now, permits);
        while ((capacity.adapts() || newcomer.isAdmitted()) && shedder.victim(permits) instanceof Party victim) {
            while (victim.size() > 0) {
                refuse(victim.waiters.first(), Waiter.Refusal.SHED, now);
            }
        }
    }

    /** Grants a permit, free or not, to a waiter that is still waiting or has not yet joined. */
    public void force(Waiter waiter) {
        lock.lock();
        try {
            if (waiter.state() != Waiter.State.WAITING) {
                return;
            }
            long now = clock.now();
            if (waiter.party == null) {
                waiter.prepare(this, Waiter.Mode.WAIT_REGARDLESS, false, now);
            }
            long seen;
            do {
                seen = look();
            } while (!takeIfStill(seen));
            grant(waiter, numberOf(seen), now);
        } finally {
            lock.unlockAndWake();
        }
    }

    public List<Waiter> waiters() {
        lock.lock();
        try {
            return line.waiters();
        } finally {
            lock.unlockAndWake();
        }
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
            if (why != null) {
                refuse(waiter, why, clock.now());
                return true;
            }
            if (leaveLine(waiter)) {
                tally.waits.recordWithdrawn(clock.now() - waiter.since);
            }
            waiter.withdraw();
            lock.wakeLater(waiter);
            return true;
        } finally {
            lock.unlockAndWake();
        }
    }

    private void refuse(Waiter waiter, Waiter.Refusal why, long now) {
        if (leaveLine(waiter)) {
            tally.waits.recordEvicted(Math.max(0, now - waiter.since));
        }
        if (why == Waiter.Refusal.TOO_LATE) {
            waiter.claim.doubtHold();
        }
        waiter.refuse(why);
        lock.wakeLater(waiter);
        tally.recordRefusal(waiter.claim.priority(), why.reason, now);
    }

    private boolean leaveLine(Waiter waiter) {
        if (!line.remove(waiter)) {
            return false;
        }
        waiting--;
        standing.noteLength(line, permits);
        return true;
    }

    void takeBack(GatePermit permit, Permit.Outcome outcome) {
        if (!(permit instanceof GatePermit.Timed timed && timed.weight > 0)) {
            releaseUntimed();
            return;
        }
        int inUse = inUse();
        giveBack();
        long now = clock.now();
        long held = now - timed.grantedAt;
        if (waiting > 0 || capacity.adapts() || standing.mayStand()) {
            endHold(now, held, outcome, inUse);
        }
        holds.record(timed, now);
        if (outcome != Permit.Outcome.IGNORED) {
            tally.recordHold(held, outcome);
            standing.noteHold(held, permits);
            if (timed.use instanceof Route.Use use) {
                use.hold.add(held);
            }
        }
    }

    private void endHold(long now, long held, Permit.Outcome outcome, int inUse) {
        lock.lock();
        try {
            capacity.observe(now, held, outcome, inUse, waiting);
            permits = capacity.permits();
            if (line.counted() == 0) {
                standing.noteUnwanted(now);
            }
            handOver(now);
        } finally {
            lock.unlockAndWake();
        }
    }

    private void serveWaiters(long now) {
        lock.lock();
        try {
            handOver(now);
        } finally {
            lock.unlockAndWake();
        }
    }

    /** A lower capacity takes effect as permits come back. */
    public void resize(int to) {
        lock.lock();
        try {
            capacity = capacity.resized(to);
            permits = capacity.permits();
            handOver(clock.now());
        } finally {
            lock.unlockAndWake();
        }
    }

    /** Makes it another sort of gate. Whoever is in its line stays there, even if that is now too long. */
    public void reshape(GateLabel newLabel, UnaryOperator<Capacity> change, int newMaxWaiting) {
        lock.lock();
        try {
            label = newLabel;
            maxWaiting = newMaxWaiting;
            capacity = change.apply(capacity);
            holds.allowSampling(!capacity.adapts());
            permits = capacity.permits();
            handOver(clock.now());
        } finally {
            lock.unlockAndWake();
        }
    }

    private void handOver(long now) {
        for (long seen = look(); waiting > 0 && hasFree(seen); seen = look()) {
            Waiter next = line.next(now, pace());
            if (next.isTooLate(now)) {
                refuse(next, Waiter.Refusal.TOO_LATE, now);
            } else if (takeIfStill(seen)) {
                line.serve(next);
                grant(next, numberOf(seen), now);
            }
        }
    }

    private void grant(Waiter waiter, long number, long now) {
        long at = Math.max(now, waiter.since); // The clock may have been read before the lock was had.
        GatePermit.Timed permit = requireNonNull(waiter.prepared);
        int weight = holds.weightOf(number);
        if (weight > 0) {
            holds.start(permit, weight, number, at);
        }
        leaveLine(waiter);
        tally.recordGranted(at - waiter.since, at);
        waiter.claim.notePassed();
        waiter.grant(permit);
        lock.wakeLater(waiter);
    }

    /** The usual time between two permits, while all are in use. */
    long pace() {
        return tally.recentHold.nanos() / Math.max(1, permits);
    }

    /** Whether its queue stands. */
    public boolean isOverloaded() {
        return standing.mayStand() && standing.stands(clock.now());
    }

    @Override
    public boolean wasOverloadedWithin(long span) {
        return standing.stoodWithin(span, clock.now());
    }

    @Override
    public boolean adapts() {
        return capacity.adapts();
    }

    /** How long the callers that got a permit waited. */
    public Duration waitOfGranted() {
        return tally.waits.ofGranted();
    }

    /** The recent mean of the holds that no deadline or failure cut short, or zero. */
    public long wholeHold() {
        return tally.wholeHold.nanos();
    }

    public GateSnapshot snapshot() {
        return tally.snapshot(this, label.kind(), capacity.baseline(), clock.now());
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
        return tally.refusals;
    }

    @Override
    public String remedy() {
        return label.remedy();
    }

    public GateLabel label() {
        return label;
    }
}
