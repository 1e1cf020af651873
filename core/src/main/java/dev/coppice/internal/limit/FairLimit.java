package dev.coppice.internal.limit;

import static java.util.Objects.requireNonNull;

import dev.coppice.Body;
import dev.coppice.Limit;
import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.report.Refusals;
import dev.coppice.internal.thread.HeldResource;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.thread.Wait;
import dev.coppice.internal.tree.Forest;
import dev.coppice.internal.tree.ScopeNode;
import dev.coppice.internal.util.Mutex;
import dev.coppice.internal.util.Nanos;
import dev.coppice.internal.util.WaitQueue;
import dev.coppice.snapshot.LimitSnapshot;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Limit}. Taking a free permit is one compare-and-set, and returning it one decrement.
 *
 * <ol>
 *   <li>A newcomer takes a permit only if nobody waits. Waiters get theirs handed over, in order, under the lock.
 *   <li>A waiter raises {@link #waiting} and then looks for a permit; a releaser frees one and then reads
 *       {@code waiting}. So no permit stays free while somebody waits.
 *   <li>A waiter that gives up either is still in the line and has nothing, or has left it and owns a permit.
 * </ol>
 */
public final class FairLimit implements Limit, Bound {

    public static final int MAX_PERMITS = 1_000_000;

    /** The low bits of {@link #state} count the permits in use, and the others all that were ever taken. */
    private static final int USE_BITS = 21;
    private static final long USE_MASK = (1L << USE_BITS) - 1;
    private static final long ONE_TAKEN = (1L << USE_BITS) + 1;

    private final Forest forest;
    private final String name;
    private final int maxWaiters;
    private final long maxWait;
    private final AtomicLong state = new AtomicLong();
    private final Mutex mutex = new Mutex();
    private final WaitQueue<Waiter> line = new WaitQueue<>();
    private final Refusals refusals = new Refusals();
    private final LongAdder waitNanos = new LongAdder();
    private volatile int permits;
    private volatile int waiting;
    private volatile @Nullable LimitDecorator guard;

    public FairLimit(Forest forest, String name, int permits, int maxWaiters, long maxWait) {
        this.forest = forest;
        this.name = name;
        this.permits = permits;
        this.maxWaiters = maxWaiters;
        this.maxWait = maxWait;
    }

    @Override
    public <T extends @Nullable Object, X extends Throwable> T call(Body<T, X> body) throws X {
        return call(body, false);
    }

    <T extends @Nullable Object, X extends Throwable> T call(Body<T, X> body, boolean patient) throws X {
        LimitDecorator around = guard;
        if (around == null) {
            return withPermit(body, patient);
        }
        return around.<T, X>call(attempt -> withPermit(attempt, patient), body);
    }

    @Override
    public <T extends @Nullable Object, X extends Throwable> T call(Duration timeout, Body<T, X> body) throws X {
        long nanos = Nanos.of(timeout);
        return this.<T, X>call(() -> ScopeNode.<T, X>run(forest, name, nanos, _ -> body.call()));
    }

    private <T extends @Nullable Object, X extends Throwable> T withPermit(Body<T, X> body, boolean patient) throws X {
        ThreadState thread = ThreadState.current();
        acquire(thread, patient);
        HeldResource outer = thread.held();
        HeldResource hold = new HeldResource(this).within(outer);
        thread.setHeld(hold);
        try {
            return body.call();
        } finally {
            hold.markReleased();
            thread.setHeld(outer);
            release();
        }
    }

    /** Takes a permit. A patient caller is bound by its deadline alone. */
    void acquire(ThreadState thread, boolean patient) {
        thread.checkpoint();
        if (waiting > 0 || !tryTake()) {
            await(thread, patient);
        }
    }

    private boolean tryTake() {
        for (long seen = state.get(); (seen & USE_MASK) < permits; seen = state.get()) {
            if (state.compareAndSet(seen, seen + ONE_TAKEN)) {
                return true;
            }
        }
        return false;
    }

    private void await(ThreadState thread, boolean patient) {
        boolean nested = thread.holds(this);
        Waiter waiter = new Waiter(thread);
        WaitQueue.Place<Waiter> place = join(waiter, nested ? 0 : patient ? Integer.MAX_VALUE : maxWaiters);
        if (place == null && nested) {
            throw refusals.refuse(name, describe("is full, and the caller or an ancestor already holds one of its "
                    + "permits, so waiting could deadlock"), thread.path(), property("permits"),
                    "Give the inner calls a limit of their own, or raise " + property("permits") + ".");
        }
        if (place == null) {
            throw refusals.refuse(name, describe("is full"), thread.path(), property("permits"), remedy());
        }
        long start = forest.timers.now();
        Wait.End end = waiter.granted ? Wait.End.READY : waiter.await(patient ? Nanos.FOREVER : maxWait, forest.timers);
        waitNanos.add(forest.timers.now() - start);
        boolean granted = end == Wait.End.READY || !leave(place);
        if (thread.isCancelled()) {
            if (granted) {
                release();
            }
            throw thread.cancellation();
        }
        if (!granted) {
            throw refusals.refuse(name, describe("had no permit within " + Nanos.format(maxWait)), thread.path(),
                    property("max-wait"), "Raise " + property("permits") + " or max-wait.");
        }
    }

    /** Joins the line, unless the waiter would be left behind {@code mostAhead} others or more. */
    private WaitQueue.@Nullable Place<Waiter> join(Waiter waiter, int mostAhead) {
        mutex.lock();
        try {
            WaitQueue.Place<Waiter> place = line.add(waiter);
            waiting = line.size();
            handOver();
            if (waiter.granted || line.size() <= mostAhead) {
                return place;
            }
            place.leave();
            waiting = line.size();
            return null;
        } finally {
            mutex.unlock();
        }
    }

    private boolean leave(WaitQueue.Place<Waiter> place) {
        mutex.lock();
        try {
            boolean left = place.leave();
            waiting = line.size();
            return left;
        } finally {
            mutex.unlock();
        }
    }

    void release() {
        state.decrementAndGet();
        serveWaiters();
    }

    private void serveWaiters() {
        if (waiting > 0) {
            mutex.lock();
            try {
                handOver();
            } finally {
                mutex.unlock();
            }
        }
    }

    private void handOver() {
        while (!line.isEmpty() && tryTake()) {
            Waiter next = requireNonNull(line.pollFirst());
            waiting = line.size();
            next.granted = true;
            next.run();
        }
    }

    @Override
    public void resize(int newPermits) {
        if (newPermits < 1 || newPermits > MAX_PERMITS) {
            throw new IllegalArgumentException(
                    "Limit '" + name + "' needs between 1 and " + MAX_PERMITS + " permits, not " + newPermits + ".");
        }
        permits = newPermits;
        serveWaiters();
    }

    private String describe(String situation) {
        return "Limit '" + name + "' " + situation + " (" + inUse() + " running, " + waiting + " waiting)";
    }

    private String property(String setting) {
        return "coppice.limits." + name + "." + setting;
    }

    public void guardWith(LimitDecorator around) {
        guard = around;
    }

    boolean isGuarded() {
        return guard != null;
    }

    public LimitSnapshot snapshot() {
        return new LimitSnapshot(
                permits, inUse(), waiting, maxWaiters, state.get() >>> USE_BITS, Duration.ofNanos(waitNanos.sum()),
                refusals.count());
    }

    @Override
    public Kind kind() {
        return Kind.LIMIT;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public int permits() {
        return permits;
    }

    @Override
    public int capacity() {
        return permits;
    }

    @Override
    public int inUse() {
        return (int) (state.get() & USE_MASK);
    }

    @Override
    public int waiting() {
        return waiting;
    }

    @Override
    public int maxWaiting() {
        return maxWaiters;
    }

    @Override
    public Refusals refusals() {
        return refusals;
    }

    @Override
    public String remedy() {
        return "Raise " + property("permits") + " or max-waiters.";
    }

    private final class Waiter extends Wait {
        volatile boolean granted;

        Waiter(ThreadState thread) {
            super(thread);
        }

        @Override
        protected boolean isReady() {
            return granted;
        }

        @Override
        public String kind() {
            return "limit";
        }

        @Override
        public String subject() {
            return name;
        }
    }
}
