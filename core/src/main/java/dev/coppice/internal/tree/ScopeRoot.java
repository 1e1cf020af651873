package dev.coppice.internal.tree;

import static java.util.Objects.requireNonNull;

import dev.coppice.CancelCause;
import dev.coppice.CheckedFunction;
import dev.coppice.DeadlineExceededException;
import dev.coppice.OverloadedException;
import dev.coppice.Priority;
import dev.coppice.RootScope;
import dev.coppice.Scope;
import dev.coppice.internal.report.RootEnd;
import dev.coppice.internal.thread.Effects;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.util.Log;
import dev.coppice.internal.util.Nanos;
import dev.coppice.spi.AsyncRoot;
import java.time.Duration;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The {@link RootScope}: a root that has options, runs on its caller's thread, and can be cancelled before that. */
public final class ScopeRoot extends Root implements RootScope {
    private final TreeContext context;
    private final AdmissionPolicy admission;

    // Set before it runs, and published with its node.
    private long timeout = Nanos.FOREVER;
    private long clientTimeout = Nanos.FOREVER;
    private @Nullable AsyncPhase resumes;

    // Written under this.
    private volatile @Nullable ScopeNode running;
    private boolean cancelledEarly;
    private volatile @Nullable Abandonment abandonment;

    private volatile @Nullable Thrown lastThrown;
    private volatile @Nullable AsyncPhase async;
    /** Kept only for an all-or-nothing root. */
    private volatile boolean ended;

    public ScopeRoot(TreeContext context, AdmissionPolicy admission, String kind, String name) {
        super(kind, name, new Effects());
        if (kind.isBlank()) {
            throw new IllegalArgumentException(
                    "The root '" + Log.printable(name) + "' needs a kind, such as 'message'.");
        }
        this.context = context;
        this.admission = admission;
    }

    /** Returns the nearest root scope that {@code node} is in, and that is {@code wanted}. */
    static @Nullable ScopeRoot nearest(@Nullable Node node, Predicate<ScopeRoot> wanted) {
        for (Node each = node; each != null; each = requireNonNull(each.root().node).parent) {
            if (each.root() instanceof ScopeRoot root && wanted.test(root)) {
                return root;
            }
        }
        return null;
    }

    @Override
    public RootScope timeout(Duration duration) {
        checkNotRun();
        timeout = Nanos.of(duration);
        return this;
    }

    @Override
    public RootScope clientTimeout(Duration duration) {
        checkNotRun();
        clientTimeout = Nanos.of(duration);
        return this;
    }

    @Override
    public RootScope priority(Priority newPriority) {
        checkNotRun();
        priority = requireNonNull(newPriority, "priority");
        return this;
    }

    @Override
    public RootScope tenant(String newTenant) {
        checkNotRun();
        tenant = requireNonNull(newTenant, "tenant");
        return this;
    }

    @Override
    public RootScope queuedFor(Duration duration) {
        checkNotRun();
        queuedFor = Nanos.of(duration);
        return this;
    }

    @Override
    public RootScope allOrNothing() {
        checkNotRun();
        effects = Effects.allOrNothing(context.timers(), context.cancellations().times().unseenWork());
        return this;
    }

    @Override
    public RootScope afterEffect(String effect) {
        allOrNothing();
        effects.note(requireNonNull(effect, "effect"));
        return this;
    }

    @Override
    public RootScope alreadyAdmitted() {
        checkNotRun();
        alreadyAdmitted = true;
        return this;
    }

    @Override
    public RootScope resuming(AsyncRoot earlier) {
        checkNotRun();
        AsyncPhase phase = (AsyncPhase) earlier;
        phase.resume();
        resumes = phase;
        priority = phase.root.priority;
        tenant = phase.root.tenant;
        time().alsoCountIn(phase.root.time());
        return this;
    }

    @Override
    public synchronized AsyncRoot startAsync(Runnable onCut) {
        if (!(running instanceof ScopeNode scope) || async != null || hasEnded()) {
            throw new IllegalStateException("Call startAsync once, in the body of '" + Log.printable(name) + "'.");
        }
        AsyncPhase phase = new AsyncPhase(this, scope, requireNonNull(onCut, "onCut"));
        async = phase;
        return phase;
    }

    @Override
    @Nullable AsyncPhase async() {
        return async;
    }

    @Override
    boolean isCounted() {
        return resumes == null;
    }

    private void checkNotRun() {
        if (running instanceof ScopeNode scope) {
            throw new IllegalStateException(scope.path() + " has been run. Ask rootScope for a new one each time.");
        }
    }

    @Override
    public <T extends @Nullable Object, X extends Throwable> T call(CheckedFunction<Scope, T, X> body) throws X {
        ScopeNode scope;
        boolean cancelled;
        synchronized (this) {
            checkNotRun();
            scope = ScopeNode.forRoot(context, this);
            if (scope.parent instanceof Node outer) {
                priority = priority == null ? outer.root().priority : priority;
                tenant = tenant == null ? outer.root().tenant : tenant;
            }
            running = scope;
            cancelled = cancelledEarly;
        }
        if (cancelled) {
            scope.cancel(CancelReason.of(CancelCause.REQUESTED, scope));
        }
        long allowed = allowed();
        return scope.<T, X>execute(allowed == Nanos.FOREVER ? allowed : Math.max(0, allowed - queuedFor),
                TreeObserver.current() instanceof TreeObserver observer
                        ? entered -> observer.<T, X>runRoot(entered, () -> body.apply(entered)) : body);
    }

    @Override
    public void admit(String route, boolean repeatable) {
        if (!(running instanceof ScopeNode scope && scope.thread == ThreadState.current()
                && nearest(Node.current(), root -> root == this) != null)) {
            throw new IllegalStateException("Only the thread that runs '" + Log.printable(name) + "' can admit it.");
        }
        try {
            admission.admit(scope, requireNonNull(route, "route"), repeatable);
        } catch (OverloadedException refusal) {
            noteAnswered(refusal);
            throw refusal;
        }
    }

    @Override
    public boolean cancel() {
        return cancelIfUnstarted()
                || (running instanceof ScopeNode scope && scope.cancel(CancelReason.of(CancelCause.REQUESTED, scope)));
    }

    private synchronized boolean cancelIfUnstarted() {
        if (running != null || cancelledEarly) {
            return false;
        }
        cancelledEarly = true;
        return true;
    }

    @Override
    public boolean abandon() {
        if (!effects.isAllOrNothing()) {
            return cancel();
        }
        return (!effects.anySeen() && cancelIfUnstarted())
                || (firstAbandonment() instanceof Abandonment first && first.tryCancel());
    }

    private synchronized @Nullable Abandonment firstAbandonment() {
        if (abandonment != null || !(running instanceof ScopeNode scope)) {
            return null;
        }
        abandonment = new Abandonment(scope, () -> ended);
        return abandonment;
    }

    /** The time that it takes to report a refusal hides nothing. */
    @Override
    public boolean hasEffects() {
        if (running == null) {
            return false;
        }
        boolean reporting = lastThrown instanceof Thrown last && !last.afterEffects && context.timers().now() - last.at
                <= Effects.TO_UNWIND * context.cancellations().times().unseenWork();
        return reporting ? effects.anySeen() : effects.any();
    }

    /** Tells the root of {@code node} of a refusal or a timeout, in case the code swallows it. */
    public static void noteRefusalOrTimeout(@Nullable Node node, Throwable thrown) {
        if (node != null && (thrown instanceof OverloadedException || thrown instanceof DeadlineExceededException)
                && node.isRequired() && node.root() instanceof ScopeRoot root) {
            root.lastThrown = new Thrown((RuntimeException) thrown, root.effects.any(), node.context.timers().now());
        }
    }

    @Override
    public @Nullable RuntimeException lastRefusalOrTimeout() {
        return lastThrown instanceof Thrown last ? last.exception : null;
    }

    @Override
    public void noteAnswered(Throwable failure) {
        answered = requireNonNull(failure, "failure");
    }

    @Override
    public void rename(String newName) {
        name = requireNonNull(newName, "name");
    }

    /** Returns its timeout, from when its client sent it. */
    long allowed() {
        return Math.min(timeout, clientTimeout);
    }

    /** Returns true if its deadline is the client's, and sooner than the service would have allowed. */
    boolean hasClientsDeadline() {
        return clientTimeout < timeout;
    }

    @Override
    public void end(@Nullable CancelReason reason, boolean threw) {
        if (effects.isAllOrNothing()) {
            ended = true; // Pairs with Abandonment.armAt, which publishes its timer and then reads this.
            if (abandonment instanceof Abandonment pending) {
                pending.disarm();
            }
        }
        if (!(async instanceof AsyncPhase phase)) {
            super.end(reason, threw);
            return;
        }
        Node top = requireNonNull(node);
        if (!phase.staysInFlight() && origin().ticket() instanceof AdmissionPolicy.Ticket held) {
            held.endCall(RootOutcomes.asLoad(this, reason == null ? RootEnd.Outcome.SUCCEEDED
                    : reason.isTimeoutOf(top) ? RootEnd.Outcome.TIMED_OUT : RootEnd.Outcome.CANCELLED));
        }
        if (ticket() instanceof AdmissionPolicy.Ticket held) {
            held.release();
        }
        if (threw) {
            phase.end(RootOutcomes.of(top, reason, answered));
        }
        phase.noteBodyEnded();
    }

    /** Returns the first of the roots that have resumed one another. A result can turn out to be a stream. */
    @Override
    Root origin() {
        return resumes == null ? this : resumes.root.origin();
    }

    @Override
    void record(RootEnd end) {
        if (resumes == null) {
            super.record(end);
        } else {
            resumes.end(end.outcome());
        }
    }

    private record Thrown(RuntimeException exception, boolean afterEffects, long at) {}
}
