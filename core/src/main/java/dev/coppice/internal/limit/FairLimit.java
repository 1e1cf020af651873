package dev.coppice.internal.limit;

import static java.util.Objects.requireNonNull;

import dev.coppice.Body;
import dev.coppice.Limit;
import dev.coppice.OverloadedException;
import dev.coppice.internal.gate.Capacity;
import dev.coppice.internal.gate.GateLabel;
import dev.coppice.internal.gate.GatePermit;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.gate.PermitRequest;
import dev.coppice.internal.gate.ThreadWaiter;
import dev.coppice.internal.gate.Waiter;
import dev.coppice.internal.overload.OverloadErrors;
import dev.coppice.internal.overload.SheddingPolicy;
import dev.coppice.internal.report.Refusals;
import dev.coppice.internal.thread.HeldResource;
import dev.coppice.internal.thread.Sleep;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.tree.AllOrNothing;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.PermitRequests;
import dev.coppice.internal.tree.ScopeNode;
import dev.coppice.internal.tree.ScopeRoot;
import dev.coppice.internal.tree.TreeContext;
import dev.coppice.internal.util.CancelPoint;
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

    private final TreeContext context;
    private final String name;
    private final PermitGate gate;
    private final Outcomes signalled;
    private volatile LimitSettings settings;
    private volatile @Nullable LimitDecorator decorator;
    private volatile @Nullable GateShare share;

    /** Makes a limit, which asks {@code signalled} about failures while it is adaptive. */
    public FairLimit(TreeContext context, String name, LimitSettings settings, Outcomes signalled) {
        this.context = context;
        this.name = name;
        this.settings = settings;
        this.signalled = signalled;
        this.gate = SheddingPolicy.newGate(
                label(), settings.newCapacity(context.timers()), settings.maxWaiters(), context.timers());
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
        reconfigure(old -> old.adapts() == next.adaptive()
                ? old.resized(next.permits()) : old.replacedBy(next.newCapacity(context.timers())));
    }

    synchronized void reconfigure(UnaryOperator<Capacity> change) {
        gate.reconfigure(label(), change, settings.maxWaiters());
    }

    public synchronized LimitShare share() {
        if (share instanceof GateShare made) {
            return made;
        }
        GateShare made = new GateShare(this, context.timers());
        share = made;
        reconfigure(made.capacity::replacedBy);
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
        return this.<T, X>call(() -> ScopeNode.<T, X>run(context, name, nanos, _ -> body.call()));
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

    private <T extends @Nullable Object, X extends Throwable> T callOnce(Body<T, X> body, boolean patient) throws X {
        ThreadState thread = ThreadState.current();
        GatePermit permit = acquire(thread, patient);
        HeldResource outer = thread.held();
        thread.setHeld(permit.within(outer));
        try {
            return callAndRelease(permit, body);
        } finally {
            thread.setHeld(outer);
        }
    }

    private <T extends @Nullable Object, X extends Throwable> T callAndRelease(GatePermit permit, Body<T, X> body)
            throws X {
        boolean kept = false;
        try {
            T result = body.call();
            kept = permit.isKept();
            return result;
        } catch (Throwable thrown) {
            permit.settle(outcomes().ofFailure(thrown));
            throw thrown;
        } finally {
            if (!kept) {
                permit.release(Permit.Outcome.SUCCEEDED);
            }
        }
    }

    /** Takes a permit. A patient caller is bound by its deadline alone. */
    GatePermit acquire(ThreadState thread, boolean patient) {
        CancelPoint point = thread.beginWait(CancelPoint.Kind.LIMIT, name);
        GatePermit permit = take(thread, PermitRequests.of(Node.on(thread), gate), patient);
        point.after();
        return permit;
    }

    /** Takes a place in a batch's window. That gate lives no longer than the batch, so no tree may remember it. */
    GatePermit acquirePlace(ThreadState thread) {
        thread.checkpoint();
        return take(thread, PermitRequest.ANONYMOUS, true);
    }

    private GatePermit take(ThreadState thread, PermitRequest request, boolean patient) {
        GatePermit free = gate.tryAcquire(request);
        return free != null ? free : await(thread, request, patient);
    }

    private GatePermit await(ThreadState thread, PermitRequest request, boolean patient) {
        Node node = Node.on(thread);
        LimitSettings now = settings;
        boolean mustFinish = node != null && node.root().mustFinish();
        long maxWait = maxWait(now, mustFinish);
        ThreadWaiter waiter = queue(thread, request, patient || (mustFinish && !now.maxWaitersSet()),
                patient ? Nanos.FOREVER : maxWait);
        if (!mustFinish && isByDefault(waiter.refusal(), now) && PermitRequests.mustWaitAgain(node)) {
            maxWait = maxWait(now, true);
            waiter = queue(thread, request, true, maxWait);
        }
        AllOrNothing.catchUp(node);
        if (waiter.permitUnlessCancelled() instanceof GatePermit permit) {
            return permit;
        }
        String permits = share == null ? "permits" : "fleet-permits";
        Waiter.Refusal why = requireNonNull(waiter.refusal());
        OverloadedException refusal = switch (why) {
            case MAY_NOT_WAIT -> refusal(thread, why, "is full, and the caller or an ancestor already holds one of its "
                    + "permits, so waiting could deadlock", permits,
                    "Give the inner calls a limit of their own, or raise " + property(permits) + ".");
            case QUEUE_FULL -> refusal(thread, why, "is full", permits, gate.remedy());
            case WAITED_TOO_LONG -> refusal(thread, why, "had no permit within " + Nanos.format(maxWait), "max-wait",
                    gate.adapts() ? "Raise " + property("max-wait") + " or give what it calls more capacity."
                            : "Raise " + property(permits) + " or max-wait.");
            case SHED, TOO_LATE -> OverloadErrors.refusal(gate, why, thread.path());
        };
        ScopeRoot.noteRefusalOrTimeout(node, refusal);
        throw refusal;
    }

    private ThreadWaiter queue(ThreadState thread, PermitRequest request, boolean regardless, long maxWait) {
        ThreadWaiter waiter = new ThreadWaiter(gate, thread, request, maxWait);
        waiter.await(thread.holds(gate) ? Waiter.Mode.NO_WAIT
                : regardless ? Waiter.Mode.WAIT_REGARDLESS : Waiter.Mode.WAIT_IF_ROOM);
        return waiter;
    }

    private long maxWait(LimitSettings now, boolean mustFinish) {
        return mustFinish && !now.maxWaitSet()
                ? Nanos.plus(now.maxWait(), context.cancellations().times().overrun()) : now.maxWait();
    }

    /** Returns true for a refusal that comes from no number which somebody has set. */
    private static boolean isByDefault(Waiter.@Nullable Refusal why, LimitSettings now) {
        return why != null && switch (why) {
            case SHED, TOO_LATE -> true;
            case QUEUE_FULL -> !now.maxWaitersSet();
            case WAITED_TOO_LONG -> !now.maxWaitSet();
            case MAY_NOT_WAIT -> false;
        };
    }

    private OverloadedException refusal(
            ThreadState thread, Waiter.Refusal why, String situation, String setting, String remedy) {
        return Refusals.explain(why.thrownAs, name, gate.describe(situation), thread.path(), property(setting), remedy);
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
        GateSnapshot now = gate.snapshot();
        return new LimitSnapshot(
                now.capacity(), now.inUse(), now.waiting(), gate.maxWaiting(), gate.granted(), now.totalWait(),
                now.refused());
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
            return callAndRelease(permit, body);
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
