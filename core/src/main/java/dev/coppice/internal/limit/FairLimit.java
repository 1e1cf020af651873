package dev.coppice.internal.limit;

import static java.util.Objects.requireNonNull;

import dev.coppice.Body;
import dev.coppice.Limit;
import dev.coppice.OverloadedException;
import dev.coppice.internal.gate.Capacity;
import dev.coppice.internal.gate.Claim;
import dev.coppice.internal.gate.GateLabel;
import dev.coppice.internal.gate.GatePermit;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.gate.Shedding;
import dev.coppice.internal.gate.ThreadWaiter;
import dev.coppice.internal.gate.Waiter;
import dev.coppice.internal.report.Refusals;
import dev.coppice.internal.thread.HeldResource;
import dev.coppice.internal.thread.Sleep;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.tree.AllOrNothing;
import dev.coppice.internal.tree.Claims;
import dev.coppice.internal.tree.Forest;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.RootHandle;
import dev.coppice.internal.tree.ScopeNode;
import dev.coppice.internal.tree.SharedWork;
import dev.coppice.internal.util.Nanos;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.snapshot.LimitSnapshot;
import dev.coppice.spi.LimitDecorator;
import dev.coppice.spi.LimitShare;
import dev.coppice.spi.Permit;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The {@link Limit}: a gate, and the words for its refusals. */
public final class FairLimit implements Limit {

    private final Forest forest;
    private final String name;
    private final PermitGate gate;
    private final Outcomes signalled;
    private volatile LimitSettings settings;
    private volatile @Nullable LimitDecorator decorator;
    private volatile @Nullable GateShare share;

    /** Makes a limit, which asks {@code signalled} about failures while it is adaptive. */
    public FairLimit(Forest forest, String name, LimitSettings settings, Outcomes signalled) {
        this.forest = forest;
        this.name = name;
        this.settings = settings;
        this.signalled = signalled;
        this.gate = new PermitGate(label(), settings.newCapacity(forest.timers), settings.maxWaiters(), forest.timers);
    }

    private GateLabel label() {
        if (share != null) {
            return new GateLabel(GateSnapshot.Kind.LIMIT, name, "Raise " + property("fleet-permits")
                    + " or, if this replica is at its ceiling, permits.");
        }
        String permits = property("permits");
        return new GateLabel(GateSnapshot.Kind.LIMIT, name, settings.adaptive()
                ? "Give what it calls more capacity or, if the limit is at its ceiling, raise " + permits + "."
                : "Raise " + permits + " or max-waiters.", permits);
    }

    public LimitSettings settings() {
        return settings;
    }

    /** Takes effect for the next caller. An adaptive limit that stays so keeps what it has learnt. */
    public synchronized void configure(LimitSettings next) {
        settings = next;
        reshape(old -> old.adapts() == next.adaptive()
                ? old.resized(next.permits()) : old.replacedBy(next.newCapacity(forest.timers)));
    }

    synchronized void reshape(UnaryOperator<Capacity> change) {
        gate.reshape(label(), change, settings.maxWaiters());
    }

    public synchronized LimitShare share() {
        if (share instanceof GateShare made) {
            return made;
        }
        GateShare made = new GateShare(this, forest.timers);
        share = made;
        reshape(made.capacity::replacedBy);
        return made;
    }

    /** Whether its permits change by themselves. */
    boolean varies() {
        return settings.adaptive() || share != null;
    }

    Outcomes outcomes() {
        return settings.adaptive() ? signalled : Outcomes.PLAIN;
    }

    @Override
    public <T extends @Nullable Object, X extends Throwable> T call(Body<T, X> body) throws X {
        return decorator == null ? callOnce(body, false) : callDecorated(body, false, null);
    }

    @Override
    public <T extends @Nullable Object, X extends Throwable> T call(Duration timeout, Body<T, X> body) throws X {
        long nanos = Nanos.of(timeout);
        return this.<T, X>call(() -> ScopeNode.<T, X>run(forest, name, nanos, _ -> body.call()));
    }

    /** Calls through the decorator. The first attempt uses {@code inHand}, which the caller's task holds already. */
    <T extends @Nullable Object, X extends Throwable> T callDecorated(
            Body<T, X> body, boolean patient, @Nullable GatePermit inHand) throws X {
        Attempts attempts = new Attempts(patient, inHand);
        try {
            return requireNonNull(decorator).<T, X>call(attempts, body);
        } finally {
            attempts.giveUpPermit();
        }
    }

    /** It calls the body in one place and hands it to nothing, so that the JIT can do without any allocation. */
    private <T extends @Nullable Object, X extends Throwable> T callOnce(Body<T, X> body, boolean patient) throws X {
        ThreadState thread = ThreadState.current();
        thread.checkpoint();
        GatePermit permit = gate.tryAcquireUntimed() ? null : take(thread, patient);
        HeldResource outer = thread.held();
        HeldResource held = new HeldResource(gate).within(outer);
        thread.setHeld(held);
        Throwable failure = null;
        try {
            return body.call();
        } catch (Throwable thrown) {
            failure = thrown;
            throw thrown;
        } finally {
            held.markReleased();
            thread.setHeld(outer);
            release(permit, failure);
        }
    }

    private void release(@Nullable GatePermit permit, @Nullable Throwable failure) {
        if (permit == null) {
            gate.releaseUntimed();
            return;
        }
        try {
            if (failure != null) {
                permit.settle(outcomes().ofFailure(failure));
            }
        } finally {
            permit.release(Permit.Outcome.SUCCEEDED);
        }
    }

    /** Takes a permit. A patient caller is bound by its deadline alone. */
    GatePermit acquire(ThreadState thread, boolean patient) {
        thread.checkpoint();
        return take(thread, patient);
    }

    /** Takes a place in a batch's window. That gate lives no longer than the batch, so no tree may remember it. */
    GatePermit acquirePlace(ThreadState thread) {
        thread.checkpoint();
        return take(thread, Claim.ANONYMOUS, true);
    }

    private GatePermit take(ThreadState thread, boolean patient) {
        return gate.tryAcquireSample() instanceof GatePermit sample
                ? sample : take(thread, Claims.of(Node.on(thread), gate), patient);
    }

    private GatePermit take(ThreadState thread, Claim claim, boolean patient) {
        GatePermit free = gate.tryAcquire(claim);
        return free != null ? free : await(thread, claim, patient);
    }

    private GatePermit await(ThreadState thread, Claim claim, boolean patient) {
        Node node = Node.on(thread);
        LimitSettings now = settings;
        boolean mustFinish = Claims.mustFinish(node);
        long maxWait = maxWait(now, mustFinish);
        ThreadWaiter waiter = queue(thread, claim, patient || (mustFinish && !now.maxWaitersSet()),
                patient ? Nanos.FOREVER : maxWait);
        if (!mustFinish && node != null && isByDefault(waiter.refusal(), now)
                && (Claims.mustFinish(node) || SharedWork.includes(node))) {
            maxWait = maxWait(now, true);
            waiter = queue(thread, claim, true, maxWait);
        }
        AllOrNothing.catchUp(node);
        GatePermit permit = waiter.permit();
        if (thread.isCancelled() || waiter.state() == Waiter.State.WITHDRAWN) {
            if (permit != null) {
                permit.release(Permit.Outcome.IGNORED);
            }
            throw thread.cancellation();
        }
        if (permit != null) {
            return permit;
        }
        String permits = share == null ? "permits" : "fleet-permits";
        OverloadedException refusal = switch (requireNonNull(waiter.refusal())) {
            case MAY_NOT_WAIT -> refusal(thread, "is full, and the caller or an ancestor already holds one of its "
                    + "permits, so waiting could deadlock", permits,
                    "Give the inner calls a limit of their own, or raise " + property(permits) + ".");
            case LINE_FULL -> refusal(thread, "is full", permits, gate.remedy());
            case WAITED_TOO_LONG -> refusal(thread, "had no permit within " + Nanos.format(maxWait), "max-wait",
                    gate.adapts() ? "Raise " + property("max-wait") + " or give what it calls more capacity."
                            : "Raise " + property(permits) + " or max-wait.");
            case SHED, TOO_LATE -> Shedding.refusal(gate, waiter.refusal(), thread.path());
        };
        RootHandle.noteSetback(node, refusal);
        throw refusal;
    }

    private ThreadWaiter queue(ThreadState thread, Claim claim, boolean regardless, long maxWait) {
        ThreadWaiter waiter = new ThreadWaiter(gate, thread, claim, maxWait);
        waiter.await(thread.holds(gate) ? Waiter.Mode.NO_WAIT
                : regardless ? Waiter.Mode.WAIT_REGARDLESS : Waiter.Mode.WAIT_IF_ROOM);
        return waiter;
    }

    private long maxWait(LimitSettings now, boolean mustFinish) {
        return mustFinish && !now.maxWaitSet() ? Nanos.plus(now.maxWait(), forest.times.overrun()) : now.maxWait();
    }

    /** Returns true for a refusal that comes from no number which somebody has set. */
    private static boolean isByDefault(Waiter.@Nullable Refusal why, LimitSettings now) {
        return why != null && switch (why) {
            case SHED, TOO_LATE -> true;
            case LINE_FULL -> !now.maxWaitersSet();
            case WAITED_TOO_LONG -> !now.maxWaitSet();
            case MAY_NOT_WAIT -> false;
        };
    }

    private OverloadedException refusal(ThreadState thread, String situation, String setting, String remedy) {
        String state = "Limit '" + name + "' " + situation + " (" + inUse() + " running, " + waiting() + " waiting)";
        return Refusals.explain(name, state, thread.path(), property(setting), remedy);
    }

    private String property(String setting) {
        return "coppice.limits." + name + "." + setting;
    }

    @Override
    public synchronized void resize(int permits) {
        PermitGate.checkPermits("Limit '" + name + "'", permits);
        settings = settings.withPermits(permits);
        gate.resize(permits);
    }

    public void decorateWith(LimitDecorator around) {
        decorator = requireNonNull(around, "decorator");
    }

    boolean isDecorated() {
        return decorator != null;
    }

    public PermitGate gate() {
        return gate;
    }

    public LimitSnapshot snapshot() {
        return new LimitSnapshot(
                permits(), inUse(), waiting(), gate.maxWaiting(), gate.granted(), gate.waitOfGranted(),
                gate.refusals().count());
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public int permits() {
        return gate.capacity();
    }

    @Override
    public int inUse() {
        return gate.inUse();
    }

    @Override
    public int waiting() {
        return gate.waiting();
    }

    private final class Attempts implements LimitDecorator.Attempts {
        private final boolean patient;
        private @Nullable GatePermit inHand;

        Attempts(boolean patient, @Nullable GatePermit inHand) {
            this.patient = patient;
            this.inHand = inHand;
        }

        @Override
        public <T extends @Nullable Object, X extends Throwable> T withPermit(Body<T, X> body) throws X {
            GatePermit permit = inHand;
            if (permit == null) {
                return callOnce(body, patient);
            }
            inHand = null;
            Throwable failure = null;
            try {
                return body.call();
            } catch (Throwable thrown) {
                failure = thrown;
                throw thrown;
            } finally {
                release(permit, failure);
            }
        }

        @Override
        public void pause(Duration duration) {
            if (duration.isPositive()) {
                giveUpPermit();
            }
            Sleep.sleep(Nanos.of(duration), null);
        }

        void giveUpPermit() {
            if (inHand != null) {
                inHand.release(Permit.Outcome.IGNORED);
                inHand = null;
            }
        }
    }
}
