package dev.coppice.internal.tree;

import static java.util.Objects.requireNonNull;

import dev.coppice.CancelCause;
import dev.coppice.TaskCancelledException;
import dev.coppice.internal.thread.Activity;
import dev.coppice.internal.thread.Cleanup;
import dev.coppice.internal.thread.Effects;
import dev.coppice.internal.thread.InterruptPoller;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.thread.Token;
import dev.coppice.internal.thread.Wait;
import dev.coppice.internal.thread.Work;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.util.Log;
import dev.coppice.internal.util.Nanos;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A scope or a task.
 *
 * <ol>
 *   <li>{@link #verdict} changes once: to a {@link CancelReason} at the first failure or cancellation, or to
 *       {@link #SEALED} when the node ends without one. Only a conditional reason can be replaced, by any other: it may
 *       yet be {@linkplain CancelReason#isSuspended suspended}, after which it counts as none.
 *   <li>Whoever sets a reason carries it to the children, and reads them after setting it. A new child is linked first
 *       and reads its parent's reason afterwards. So no child escapes, but a shield, and a scope whose parent
 *       {@linkplain #mustStop need not stop}.
 *   <li>A node ends after its children, except for an abandoned task, which the {@link RootRegistry} lists by then.
 * </ol>
 */
public abstract class Node extends Work {

    private static final Object SEALED = new Object();
    private static final int PATH_DEPTH = 16;
    private static final AtomicReferenceFieldUpdater<Node, @Nullable Object> VERDICT =
            AtomicReferenceFieldUpdater.newUpdater(Node.class, Object.class, "verdict");

    protected final TreeContext context;
    protected final @Nullable Node parent;
    final long startedAt;
    private final Root root;
    private final String name;

    /** The nearest deadline: this node's own, or one above it. Set before the node is linked. */
    @Nullable Deadline deadline;
    /** The thread that runs this node. Published by linking a scope, or by starting a task. */
    protected @Nullable ThreadState thread;
    /** The scope that this node's own thread has opened inside it. */
    volatile @Nullable ScopeNode inner;
    /** The innermost {@code onCancel} block that this node's thread is in. */
    volatile @Nullable Hook hooks;
    @Nullable NodeCaller caller;
    /** For calls that go on while its thread does other things. Made on demand, by that thread. */
    volatile @Nullable Token token;
    /**
     * Made on demand, for the outermost of a thread's nodes that share one reason. Guarded by that thread's interrupt
     * lock.
     */
    private @Nullable Cleanup cleanup;
    private @Nullable Object cleanupFor;
    private volatile @Nullable Object verdict;

    /** Makes a node. It is the top of {@code own} if that is given, and otherwise shares its parent's root. */
    @SuppressWarnings("this-escape") // Nobody else can see the root yet.
    protected Node(TreeContext context, @Nullable Node parent, String name, @Nullable Root own) {
        this.context = context;
        this.parent = parent;
        this.name = requireNonNull(name, "name");
        this.startedAt = context.timers().now();
        this.root = own != null ? own : requireNonNull(parent).root;
        if (own != null) {
            own.node = this;
        }
    }

    /** The node that the calling thread is in, if any. */
    public static @Nullable Node current() {
        return (Node) ThreadState.currentWork();
    }

    /** The innermost node of {@code thread}, if it is in a tree. */
    public static @Nullable Node on(ThreadState thread) {
        return (Node) thread.work();
    }

    public final String name() {
        return isRoot() ? root.name : name;
    }

    public final @Nullable Node parent() {
        return parent;
    }

    public final Root root() {
        return root;
    }

    /** Returns true if it is the top node of its root. */
    public final boolean isRoot() {
        return parent == null || parent.root != root;
    }

    /** Returns the top of its whole tree, above any root scopes that are nested in it. */
    public final Node top() {
        Node top = this;
        while (top.parent != null) {
            top = top.parent;
        }
        return top;
    }

    public final @Nullable ThreadState thread() {
        return thread;
    }

    public final TreeContext context() {
        return context;
    }

    public final long age() {
        return context.timers().now() - startedAt;
    }

    @Override
    public final long remaining() {
        return deadline == null ? Nanos.FOREVER : deadline.remaining();
    }

    /** The names from the root down to here; of a very deep tree, the last few. */
    @Override
    public final String path() {
        Deque<String> names = new ArrayDeque<>();
        Node node = this;
        for (; node != null && names.size() < PATH_DEPTH; node = node.parent) {
            names.addFirst(Log.printable(node.name()));
        }
        return (node == null ? "" : "... > ") + String.join(" > ", names);
    }

    public final @Nullable CancelReason cancelReason() {
        return verdict instanceof CancelReason reason ? reason : null;
    }

    @Override
    public final boolean isCancelled() {
        return verdict instanceof CancelReason;
    }

    @Override
    public final boolean mustStop() {
        return verdict instanceof CancelReason reason && !holdsOff(reason);
    }

    private boolean holdsOff(CancelReason reason) {
        return !reason.isForced() && (reason.isSuspended() || SharedWork.runsIn(this));
    }

    @Override
    protected final boolean isForced() {
        return verdict instanceof CancelReason reason && reason.isForced();
    }

    /** A thread that has slipped past a conditional cut may be making an effect that nothing reports. */
    @Override
    protected final boolean acceptsInterrupt(List<StackTraceElement> stack, boolean noticed) {
        if (!(verdict instanceof CancelReason reason)) {
            return false;
        }
        boolean covered = activity() instanceof Activity waiting && !waiting.mayHideEffects();
        return (noticed || covered || !reason.isConditional()) && !reason.isSuspended()
                && !SharedWork.runsIn(this, stack);
    }

    @Override
    protected final void onNoticed() {
        if (verdict instanceof CancelReason reason) {
            Jobs.cancelAwaited(this); // An interrupt is about to end its wait.
            reason.noteNoticed();
        }
    }

    @Override
    public final Effects effects() {
        return root.effects;
    }

    /** Whether this is where its thread is, rather than a scope further in. */
    public final boolean isInnermost() {
        return inner == null;
    }

    /** Whether this node is itself why it has not ended, rather than a scope further in or a child. */
    public final boolean holdsItselfUp() {
        return isInnermost() && !(activity() instanceof Wait wait && wait.kind().equals("child"));
    }

    /** What this node waits for, if Coppice knows. */
    public @Nullable Activity activity() {
        ThreadState own = thread;
        return own == null || !isInnermost() ? null : PendingCalls.activityOf(own, this);
    }

    /** Cancels this node and its subtree, breadth first, unless its outcome is already fixed. */
    public final boolean cancel(CancelReason reason) {
        if (!trySetReason(reason)) {
            return false;
        }
        context.cancellations().chaser().expect();
        Deque<Node> cancelled = new ArrayDeque<>();
        Consumer<Node> spread = child -> {
            if (child.takes(reason) && child.trySetReason(reason)) {
                cancelled.add(child);
            }
        };
        int count = 0;
        for (Node node = this; node != null; node = cancelled.poll(), count++) {
            node.forEachChild(spread);
            node.onCancelled();
        }
        if (reason.origin() == this) {
            reason.record(count);
        }
        return true;
    }

    /** Takes its parent's reason, unless it is exempt. */
    protected final boolean inherit(CancelReason above) {
        return takes(above) && cancel(above);
    }

    private boolean takes(CancelReason above) {
        return !isShield() && !above.isSuspended()
                && !(this instanceof ScopeNode && requireNonNull(parent).holdsOff(above));
    }

    @Override
    protected final void cancelForInterrupt() {
        cancel(CancelReason.of(CancelCause.INTERRUPTED, this));
    }

    @Override
    protected final boolean explainsFlag() {
        return cleanup != null && cleanup.explainsFlag();
    }

    @Override
    protected final Cleanup cleanup() {
        Node owner = this;
        while (owner instanceof ScopeNode && owner.parent instanceof Node outer && owner.sharesReasonWith(outer)) {
            owner = outer;
        }
        if (owner.cleanup == null || owner.cleanupFor != owner.verdict) {
            owner.cleanupFor = owner.verdict;
            CleanupTimes times = owner.context.cancellations().times();
            owner.cleanup = new Cleanup(times.grace(), times.repeatAfter() != Nanos.FOREVER, owner.cleanup);
        }
        return owner.cleanup;
    }

    final boolean sharesReasonWith(Node other) {
        return isCancelled() && verdict == other.verdict;
    }

    protected final boolean trySetReason(CancelReason reason) {
        return VERDICT.compareAndSet(this, null, reason)
                || (verdict instanceof CancelReason old && old.isConditional() && !old.isForced()
                        && !reason.isConditional() && VERDICT.compareAndSet(this, old, reason));
    }

    /** Returns true if it has a reason that holds. */
    protected final boolean hasReasonInForce() {
        return verdict instanceof CancelReason reason && !reason.isSuspended();
    }

    /** Returns true if {@code thrown} is a failure of its own, and not the result of a reason that it has. */
    protected final boolean isFailedBy(Throwable thrown) {
        return !(verdict instanceof CancelReason reason) || (reason.isSuspended() && !reason.isReportedBy(thrown));
    }

    /** Fixes the outcome of a node that has ended, and returns the reason if one came first. */
    protected final @Nullable CancelReason seal(boolean ranToItsEnd) {
        boolean sealed = VERDICT.compareAndSet(this, null, SEALED)
                || (ranToItsEnd && verdict instanceof CancelReason reason && reason.isSuspended()
                        && VERDICT.compareAndSet(this, reason, SEALED));
        return sealed ? null : cancelReason();
    }

    /** Lets the reason take effect on this node's thread. It does not block. */
    protected void onCancelled() {
        fireHooks();
        ThreadState own = thread;
        if (own != null && own.work() == this) {
            own.wake(context.cancellations().poller());
        }
    }

    @Override
    protected final void fireHooks() {
        for (Hook hook = hooks; hook != null; hook = hook.outer) {
            hook.fire();
        }
        Jobs.cancelAwaited(this);
        if (token instanceof Token own && !own.isCancelled() && mustStop()) {
            own.fire();
        }
    }

    /** What fires with this node's reason. Only its own thread may ask. */
    final Token token() {
        Token own = token;
        if (own == null || (own.isCancelled() && !mustStop())) {
            own = new Token(context.background(), false);
            token = own; // Pairs with cancel(), which sets the reason and then reads this.
        }
        if (mustStop()) {
            own.fire();
        }
        return own;
    }

    /**
     * Takes over a reason that is still on its way down from an ancestor. It goes from the top, so that no scope in
     * between can end uncancelled and pass for a success.
     */
    public final void catchUp() {
        Node node = this;
        while (verdict == null && !node.isShield() && node.parent != null) {
            CancelReason above = node.parent.cancelReason();
            if (above == null) {
                node = node.parent;
            } else if (node.inherit(above) || node.isCancelled()) {
                node = this;
            } else {
                return;
            }
        }
    }

    public void forEachChild(Consumer<Node> action) {
        ScopeNode scope = inner;
        if (scope != null) {
            action.accept(scope);
        }
    }

    /** Returns the root scope that this is the top node of, if it is one. */
    public final @Nullable ScopeRoot rootScope() {
        return isRoot() && root instanceof ScopeRoot scope ? scope : null;
    }

    public boolean isOptional() {
        return false;
    }

    /** Whether its root needs it: neither it nor anything between them is optional. */
    final boolean isRequired() {
        Node node = this;
        while (!node.isOptional() && !node.isRoot()) {
            node = requireNonNull(node.parent);
        }
        return !node.isOptional();
    }

    public boolean isShield() {
        return false;
    }

    final @Nullable Node nearestShield() {
        Node node = this;
        while (node != null && !node.isShield()) {
            node = node.parent;
        }
        return node;
    }

    /** Call it on the node's own thread, with the reason that spoiled its result, if one did. */
    protected final void noteBodyEnded(@Nullable CancelReason reason) {
        root.noteBodyEnded(this, reason);
    }

    /** Gives the node its deadline. Call {@link #armDeadline} once it is linked. */
    protected final void setTimeout(long timeout) {
        Deadline inherited = parent == null || isShield() ? null : parent.deadline;
        deadline = timeout == Nanos.FOREVER ? inherited : new Deadline(this, timeout, inherited);
    }

    final @Nullable Deadline ownDeadline() {
        return deadline != null && deadline.owner == this ? deadline : null;
    }

    protected final void armDeadline() {
        Deadline own = ownDeadline();
        if (own != null) {
            own.arm();
        }
    }

    protected final void disarmDeadline() {
        Deadline own = ownDeadline();
        if (own != null) {
            own.disarm();
        }
    }

    @Override
    protected final InterruptPoller poller() {
        return context.cancellations().poller();
    }

    @Override
    protected final Timers clock() {
        return context.timers();
    }

    @Override
    public final void noteLongWait(String kind, String gate, long nanos) {
        context.telemetry().listeners().tell(listener -> listener.waited(kind, gate, Duration.ofNanos(nanos)));
    }

    @Override
    protected final void countForcedYield() {
        context.telemetry().forcedYields().increment();
    }

    @Override
    protected final void admitOutsideWork() {
        context.scheduler().admitOutsideWork();
    }

    @Override
    public final TaskCancelledException cancellation() {
        return requireNonNull(cancelReason()).exceptionFor(this);
    }

    @Override
    public final String toString() {
        return path();
    }
}
