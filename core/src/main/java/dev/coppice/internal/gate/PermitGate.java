package dev.coppice.internal.gate;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.report.Refusals;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.util.Mutex;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.spi.Gate;
import dev.coppice.spi.Permit;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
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
 * </ol>
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // The count of waiters is written only under the lock.
public final class PermitGate implements Gate, Bound {

    public static final int MAX_PERMITS = 1_000_000;

    /** The low bits of {@link #state} count the permits in use, and the others all that were ever taken. */
    private static final int USE_BITS = 21;
    private static final long USE_MASK = (1L << USE_BITS) - 1;
    private static final long ONE_TAKEN = (1L << USE_BITS) + 1;
    private static final AtomicLongFieldUpdater<PermitGate> STATE =
            AtomicLongFieldUpdater.newUpdater(PermitGate.class, "state");

    final Timers clock;
    private final Label label;
    private final int maxWaiting;
    private final Mutex mutex = new Mutex();
    private final Refusals refusals = new Refusals();
    private final WaitTimer waits = new WaitTimer();
    private final HoldTimer holds;

    private volatile long state;

    // Written under the lock.
    private volatile Capacity capacity;
    private volatile int permits;
    private volatile int waiting;

    // Guarded by the lock.
    private final LineOrder order;
    private @Nullable Waiter firstToWake;
    private @Nullable Waiter lastToWake;

    /** Makes a gate with a fixed capacity, which serves its waiters as they came. */
    public PermitGate(Label label, int permits, int maxWaiting, Timers clock) {
        this(label, new Capacity.Fixed(permits), new ArrivalOrder(), maxWaiting, clock);
    }

    public PermitGate(Label label, Capacity capacity, LineOrder order, int maxWaiting, Timers clock) {
        this.label = label;
        this.capacity = capacity;
        this.permits = capacity.permits();
        this.order = order;
        this.maxWaiting = maxWaiting;
        this.clock = clock;
        this.holds = new HoldTimer(clock.now());
    }

    /** Throws unless a gate can have that many permits. The message starts with {@code whose}. */
    public static void checkPermits(String whose, int permits) {
        if (permits < 1 || permits > MAX_PERMITS) {
            throw new IllegalArgumentException(
                    whose + " needs between 1 and " + MAX_PERMITS + " permits, not " + permits + ".");
        }
    }

    /** Takes a permit if one is free and nobody waits. */
    public @Nullable GatePermit tryAcquire() {
        return waiting > 0 ? null : take();
    }

    /**
     * Takes a permit without making its object, if one is free and would not be timed, so that its outcome would go
     * unheard anyway. The caller must call {@link #releaseUntimed}, once.
     */
    public boolean tryAcquireUntimed() {
        long seen = state;
        return waiting == 0 && (seen & USE_MASK) < permits && holds.weightOf(seen >>> USE_BITS) == 0
                && STATE.compareAndSet(this, seen, seen + ONE_TAKEN);
    }

    public void releaseUntimed() {
        STATE.decrementAndGet(this);
        if (waiting > 0) {
            serveWaiters(clock.now());
        }
    }

    @Override
    public @Nullable Permit tryEnter() {
        Permit permit = tryAcquire();
        if (permit == null) {
            refusals.record();
        }
        return permit;
    }

    private @Nullable GatePermit take() {
        for (long seen = state; (seen & USE_MASK) < permits; seen = state) {
            long number = seen >>> USE_BITS;
            int weight = holds.weightOf(number);
            // It is made first, so that a full heap costs no permit.
            GatePermit permit = weight == 0 ? new GatePermit(this) : new GatePermit.Timed(this);
            if (STATE.compareAndSet(this, seen, seen + ONE_TAKEN)) {
                if (weight > 0) {
                    holds.start((GatePermit.Timed) permit, weight, number, clock.now());
                }
                return permit;
            }
        }
        return null;
    }

    /** Grants, refuses or lines up a waiter, unless it has already been withdrawn. */
    public void join(Waiter waiter, Waiter.Mode mode) {
        mutex.lock();
        try {
            if (waiter.state() != Waiter.State.WAITING) {
                return;
            }
            if (tryAcquire() instanceof GatePermit free) {
                waiter.grant(free);
                wakeLater(waiter);
            } else {
                lineUp(waiter, mode);
            }
        } finally {
            unlockAndWake();
        }
    }

    private void lineUp(Waiter waiter, Waiter.Mode mode) {
        long now = clock.now();
        waiter.since = now;
        waiter.prepared = new GatePermit.Timed(this);
        waiter.leaveLine = order.add(waiter, now);
        waiting++;
        handOver(now);
        if (waiter.state() != Waiter.State.WAITING) {
            return;
        }
        boolean full = mode == Waiter.Mode.WAIT_IF_ROOM && waiting > maxWaiting;
        if (full || mode == Waiter.Mode.NO_WAIT) {
            Waiter surplus = full ? order.surplus(now) : waiter;
            if (surplus == waiter) {
                leaveLine(waiter); // It has not waited, so it is no part of the mean.
            }
            refuse(surplus, full ? Waiter.Refusal.LINE_FULL : Waiter.Refusal.MAY_NOT_WAIT);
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
        mutex.lock();
        try {
            if (waiter.state() != Waiter.State.WAITING) {
                return false;
            }
            if (why != null) {
                refuse(waiter, why);
                return true;
            }
            if (leaveLine(waiter)) {
                waits.recordWithdrawn(clock.now() - waiter.since);
            }
            waiter.withdraw();
            wakeLater(waiter);
            return true;
        } finally {
            unlockAndWake();
        }
    }

    private void refuse(Waiter waiter, Waiter.Refusal why) {
        if (leaveLine(waiter)) {
            waits.recordEvicted(clock.now() - waiter.since);
        }
        refusals.record();
        waiter.refuse(why);
        wakeLater(waiter);
    }

    private boolean leaveLine(Waiter waiter) {
        Runnable leave = waiter.leaveLine;
        if (leave == null) {
            return false;
        }
        waiter.leaveLine = null;
        leave.run();
        waiting--;
        return true;
    }

    void takeBack(GatePermit permit, Permit.Outcome outcome) {
        if (permit instanceof GatePermit.Timed timed && timed.weight > 0) {
            STATE.decrementAndGet(this);
            endHold(timed, outcome);
        } else {
            releaseUntimed();
        }
    }

    private void endHold(GatePermit.Timed permit, Permit.Outcome outcome) {
        long now = clock.now();
        if (capacity.adapts()) {
            mutex.lock();
            try {
                capacity.observe(now, now - permit.grantedAt, outcome);
                permits = capacity.permits();
            } finally {
                mutex.unlock();
            }
        }
        if (waiting > 0) {
            serveWaiters(now);
        }
        holds.record(permit, now);
    }

    private void serveWaiters(long now) {
        mutex.lock();
        try {
            handOver(now);
        } finally {
            unlockAndWake();
        }
    }

    /** Changes the policy. A lower capacity takes effect as permits come back. */
    public void setCapacity(Capacity replacement) {
        mutex.lock();
        try {
            capacity = replacement;
            permits = replacement.permits();
            handOver(clock.now());
        } finally {
            unlockAndWake();
        }
    }

    private void handOver(long now) {
        for (long seen = state; waiting > 0 && (seen & USE_MASK) < permits; seen = state) {
            if (STATE.compareAndSet(this, seen, seen + ONE_TAKEN)) {
                grant(order.next(now), seen >>> USE_BITS, now);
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
        waits.recordGranted(at - waiter.since);
        waiter.grant(permit);
        wakeLater(waiter);
    }

    private void wakeLater(Waiter waiter) {
        if (lastToWake == null) {
            firstToWake = waiter;
        } else {
            lastToWake.nextToWake = waiter;
        }
        lastToWake = waiter;
    }

    private void unlockAndWake() {
        Waiter waiter = firstToWake;
        firstToWake = null;
        lastToWake = null;
        mutex.unlock();
        while (waiter != null) {
            Waiter next = waiter.nextToWake;
            waiter.nextToWake = null;
            waiter.wake();
            waiter = next;
        }
    }

    /** How many permits have been handed out. */
    public long granted() {
        return state >>> USE_BITS;
    }

    /** How long the callers that got those waited. */
    public Duration waitOfGranted() {
        return waits.ofGranted();
    }

    public GateSnapshot snapshot() {
        return new GateSnapshot(
                label.kind(), name(), permits, inUse(), waiting, refusals.count(), waits.withdrawn(),
                granted() + waits.unserved(), waits.total(), holds.count(), holds.total());
    }

    @Override
    public Kind kind() {
        return switch (label.kind()) {
            case LIMIT -> Kind.LIMIT;
            case POOL -> Kind.POOL;
            case ADMISSION -> Kind.ADMISSION;
        };
    }

    @Override
    public String name() {
        return label.name();
    }

    @Override
    public int capacity() {
        return permits;
    }

    @Override
    public int inUse() {
        return (int) (state & USE_MASK);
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
        return refusals;
    }

    @Override
    public String remedy() {
        return label.remedy();
    }

    /** What a gate is called, and what to change if it is too tight. */
    public record Label(GateSnapshot.Kind kind, String name, String remedy) {}
}
