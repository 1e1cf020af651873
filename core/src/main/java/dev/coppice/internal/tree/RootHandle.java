package dev.coppice.internal.tree;

import static java.util.Objects.requireNonNull;

import dev.coppice.CancelCause;
import dev.coppice.CheckedFunction;
import dev.coppice.DeadlineExceededException;
import dev.coppice.OverloadedException;
import dev.coppice.Priority;
import dev.coppice.RootScope;
import dev.coppice.Scope;
import dev.coppice.internal.gate.Claimant;
import dev.coppice.internal.report.Profile;
import dev.coppice.internal.report.RootCounters;
import dev.coppice.internal.thread.Effects;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.util.Log;
import dev.coppice.internal.util.Nanos;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The {@link RootScope}: its options, and the way to its node for a canceller that may come first. */
public final class RootHandle implements RootScope {

    private static final Object CANCELLED = new Object();
    private static final AtomicReferenceFieldUpdater<RootHandle, @Nullable Object> STATE =
            AtomicReferenceFieldUpdater.newUpdater(RootHandle.class, Object.class, "state");

    private final Forest forest;
    private final String kind;
    private final RootCounters.OfKind counters;
    private volatile String name;
    /** Null or {@link #CANCELLED} until it runs, and then its node. */
    private volatile @Nullable Object state;

    // Set before it runs, and published with its node.
    private long timeout = Nanos.FOREVER;
    private long clientTimeout = Nanos.FOREVER;
    private long queuedFor;
    private @Nullable Priority priority;
    private @Nullable String tenant;

    private @Nullable Effects effects;
    private boolean alreadyAdmitted;

    private volatile @Nullable Throwable answered;
    private volatile @Nullable Setback setback;

    // Set under this.
    private volatile @Nullable Abandonment abandonment;
    private volatile boolean spared;
    private boolean cancelledByShutdown;

    /** Kept only for an all-or-nothing root. */
    private volatile boolean ended;

    public RootHandle(Forest forest, String kind, String name) {
        if (kind.isBlank()) {
            throw new IllegalArgumentException(
                    "The root '" + Log.printable(name) + "' needs a kind, such as 'message'.");
        }
        this.forest = forest;
        this.kind = kind;
        this.name = requireNonNull(name, "name");
        this.counters = forest.rootCounters.of(kind);
    }

    /** The first answer that a root gives, from {@code node} upwards. */
    static <T> @Nullable T nearest(@Nullable Node node, Function<RootHandle, @Nullable T> question) {
        for (Node each = node; each != null; each = each.parent) {
            if (each.handle() instanceof RootHandle root && question.apply(root) instanceof T answer) {
                return answer;
            }
        }
        return null;
    }

    public static Priority priorityOf(@Nullable Node node) {
        return Objects.requireNonNullElse(RootHandle.<Priority>nearest(node, root -> root.priority), Priority.NORMAL);
    }

    public static @Nullable String tenantOf(@Nullable Node node) {
        return RootHandle.<String>nearest(node, root -> root.tenant);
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
    public Priority priority() {
        return Objects.requireNonNullElse(priority, Priority.NORMAL);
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
        effects = Effects.allOrNothing(forest.timers, forest.times.unseenWork());
        return this;
    }

    @Override
    public RootScope afterEffect(String effect) {
        allOrNothing();
        requireNonNull(effects).note(requireNonNull(effect, "effect"));
        return this;
    }

    @Override
    public RootScope alreadyAdmitted() {
        checkNotRun();
        alreadyAdmitted = true;
        return this;
    }

    @Override
    public synchronized boolean spareAtShutdown() {
        spared = !cancelledByShutdown;
        return spared;
    }

    boolean isSpared() {
        return spared;
    }

    /** Returns true unless it is spared, which it then cannot be any more. */
    synchronized boolean yieldToShutdown() {
        cancelledByShutdown = !spared;
        return cancelledByShutdown;
    }

    @Nullable Effects effects() {
        return effects;
    }

    /** The time that it takes to report a refusal hides nothing. */
    @Override
    public boolean hasEffects() {
        if (!(state instanceof Node node) || (effects == null && node.claimant == null)) {
            return false;
        }
        Effects done = Claims.effectsOf(node);
        boolean reporting = setback instanceof Setback last && !last.afterEffects
                && forest.timers.now() - last.at <= Effects.TO_UNWIND * forest.times.unseenWork();
        return reporting ? done.anySeen() : done.any();
    }

    /** Tells the root of {@code node} of a refusal or a timeout, in case the code swallows it. */
    public static void noteSetback(@Nullable Node node, Throwable thrown) {
        if (node != null && (thrown instanceof OverloadedException || thrown instanceof DeadlineExceededException)
                && node.isRequired() && Claims.topOf(node).handle() instanceof RootHandle root) {
            root.setback = new Setback(
                    (RuntimeException) thrown, Claims.effectsOf(node).any(), node.forest.timers.now());
        }
    }

    @Override
    public @Nullable RuntimeException lastRefusalOrTimeout() {
        return setback instanceof Setback last ? last.thrown : null;
    }

    long queuedFor() {
        return queuedFor;
    }

    @Override
    public void admit(String route, boolean repeatable) {
        if (!(state instanceof Node node && node.thread == ThreadState.current()
                && RootHandle.<RootHandle>nearest(Node.current(), root -> root == this ? root : null) != null)) {
            throw new IllegalStateException("Only the thread that runs '" + Log.printable(name) + "' can admit it.");
        }
        try {
            forest.admission.admit(node, requireNonNull(route, "route"), repeatable);
        } catch (OverloadedException refusal) {
            noteAnswered(refusal);
            throw refusal;
        }
    }

    @Override
    public void noteAnswered(Throwable failure) {
        answered = requireNonNull(failure, "failure");
    }

    private @Nullable Object checkNotRun() {
        Object seen = state;
        if (seen instanceof Node node) {
            throw new IllegalStateException(node.path() + " has been run. Ask rootScope for a new one each time.");
        }
        return seen;
    }

    @Override
    public <T extends @Nullable Object, X extends Throwable> T call(CheckedFunction<Scope, T, X> body) throws X {
        ScopeNode node = ScopeNode.forRoot(forest, this);
        Object before;
        do {
            before = checkNotRun();
        } while (!STATE.compareAndSet(this, before, node));
        if (before == CANCELLED) {
            node.cancel(Mark.of(CancelCause.REQUESTED, node));
        }
        if (alreadyAdmitted) {
            Claims.claimantOf(node).noteAlreadyAdmitted();
        }
        long allowed = Math.min(timeout, clientTimeout);
        return node.<T, X>execute(allowed == Nanos.FOREVER ? allowed : Math.max(0, allowed - queuedFor), body);
    }

    @Override
    public boolean cancel() {
        return STATE.compareAndSet(this, null, CANCELLED)
                || (state instanceof Node node && node.cancel(Mark.of(CancelCause.REQUESTED, node)));
    }

    @Override
    public boolean abandon() {
        if (effects == null) {
            return cancel();
        }
        if (!effects.anySeen() && STATE.compareAndSet(this, null, CANCELLED)) {
            return true;
        }
        return state instanceof Node node && firstAbandonment(node) instanceof Abandonment first && first.tryCancel();
    }

    private synchronized @Nullable Abandonment firstAbandonment(Node node) {
        if (abandonment != null) {
            return null;
        }
        abandonment = new Abandonment(node, () -> ended);
        return abandonment;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public void rename(String newName) {
        name = requireNonNull(newName, "name");
    }

    public String kind() {
        return kind;
    }

    /** Whether its deadline is the client's, and sooner than the service would have allowed. */
    boolean isHurried() {
        return clientTimeout < timeout;
    }

    void began() {
        counters.countBegun();
    }

    /** Counts it by its first event, so a request whose handler has answered a timeout still counts as one. */
    void ended(Node node, @Nullable Mark mark, boolean threw) {
        if (effects != null) {
            ended = true; // Pairs with Abandonment.armAt, which publishes its timer and then reads this.
            if (abandonment instanceof Abandonment pending) {
                pending.disarm();
            }
        }
        Profile.Outcome outcome = Endings.outcomeOf(node, mark, answered);
        counters.countEnded(outcome, node.age());
        if (node.claimant instanceof Claimant claimant) {
            claimant.end();
        }
        Endings.ofScope(node, kind, outcome);
        if (mark != null && (threw || answered != null)) {
            Endings.reportIfHalfDone(node, kind, mark);
        }
    }

    private record Setback(RuntimeException thrown, boolean afterEffects, long at) {}
}
