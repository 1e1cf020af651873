package dev.coppice.internal.tree;

import static java.util.Objects.requireNonNull;

import dev.coppice.CancelCause;
import dev.coppice.DeadlineExceededException;
import dev.coppice.TaskCancelledException;
import dev.coppice.internal.gate.Claimant;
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
 *   <li>{@link #verdict} changes once: to a {@link Mark} at the first failure or cancellation, or to {@link #SEALED}
 *       when the node ends without one. Only a conditional mark can be replaced: by any other, since it may yet be
 *       {@linkplain Mark#isLifted lifted}, after which it counts as none.
 *   <li>Whoever sets a mark carries it to the children, and reads them after setting it. A new child is linked first
 *       and reads its parent's mark afterwards. So no child escapes, but a shield, and a scope whose parent
 *       {@linkplain #mustStop need not stop}.
 *   <li>A node ends after its children, except for an abandoned task, which has by then become a root.
 * </ol>
 */
public abstract sealed class Node extends Work permits ScopeNode, TaskNode {

    private static final Object SEALED = new Object();
    private static final int PATH_DEPTH = 16;
    private static final AtomicReferenceFieldUpdater<Node, @Nullable Object> VERDICT =
            AtomicReferenceFieldUpdater.newUpdater(Node.class, Object.class, "verdict");

    final Forest forest;
    final @Nullable Node parent;
    final long startedAt;
    /** Set in the tree of an all-or-nothing root or of a request's job. Any other keeps them in its claimant. */
    final @Nullable Effects effects;
    private final String name;

    /** The nearest deadline: this node's own, or one above it. Set before the node is linked. */
    @Nullable Deadline deadline;
    /** The thread that runs this node. Published by linking a scope, or by starting a task. */
    @Nullable ThreadState thread;
    /** The scope that this node's own thread has opened inside it. */
    volatile @Nullable ScopeNode inner;
    /** The innermost {@code onCancel} block that this node's thread is in. */
    volatile @Nullable Hook hooks;
    @Nullable NodeCaller caller;
    /** For calls that go on while its thread does other things. Made on demand, by that thread. */
    private volatile @Nullable Token token;
    /** On a root or root scope: what was unfinished at a timeout beneath it. It is read after that node has ended. */
    private @Nullable List<String> timedOut;
    /** Made on demand, for the outermost of a thread's nodes that bear one mark. Guarded by that thread's valve. */
    private @Nullable Cleanup cleanup;
    private @Nullable Object cleanupFor;
    private volatile @Nullable Object verdict;
    /** On a root or root scope, made on demand. */
    volatile @Nullable Claimant claimant;

    Node(Forest forest, @Nullable Node parent, String name, @Nullable Effects effects) {
        this.effects = effects;
        this.forest = forest;
        this.parent = parent;
        this.name = requireNonNull(name, "name");
        this.startedAt = forest.timers.now();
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
        return handle() instanceof RootHandle root ? root.name() : name;
    }

    public final @Nullable Node parent() {
        return parent;
    }

    /** The top of this node's tree. */
    public final Node root() {
        Node root = this;
        while (root.parent != null) {
            root = root.parent;
        }
        return root;
    }

    public final @Nullable ThreadState thread() {
        return thread;
    }

    public final Forest forest() {
        return forest;
    }

    public final long age() {
        return forest.timers.now() - startedAt;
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

    public final @Nullable Mark mark() {
        return verdict instanceof Mark mark ? mark : null;
    }

    @Override
    public final boolean isCancelled() {
        return verdict instanceof Mark;
    }

    @Override
    public final boolean mustStop() {
        return verdict instanceof Mark mark && !holdsOff(mark);
    }

    private boolean holdsOff(Mark mark) {
        return !mark.isForced() && (mark.isLifted() || SharedWork.runsIn(this));
    }

    @Override
    protected final boolean isForced() {
        return verdict instanceof Mark mark && mark.isForced();
    }

    /** A thread that has slipped past a conditional cut may be making an effect that nothing reports. */
    @Override
    protected final boolean acceptsInterrupt(List<StackTraceElement> stack, boolean noticed) {
        if (!(verdict instanceof Mark mark)) {
            return false;
        }
        boolean covered = activity() instanceof Activity waiting && !waiting.mayHideEffects();
        return (noticed || covered || !mark.isConditional()) && !mark.isLifted() && !SharedWork.runsIn(this, stack);
    }

    @Override
    protected final void onNoticed() {
        if (verdict instanceof Mark mark) {
            mark.noteNoticed();
        }
    }

    @Override
    public final @Nullable Effects effects() {
        return effects;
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
        return own == null || !isInnermost() ? null : PendingCalls.activityOf(own, caller);
    }

    /** Marks this node and its subtree, breadth first, unless its outcome is already fixed. */
    public final boolean cancel(Mark mark) {
        if (!tryMark(mark)) {
            return false;
        }
        forest.chaser.expect();
        Deque<Node> marked = new ArrayDeque<>();
        Consumer<Node> spread = child -> {
            if (child.takes(mark) && child.tryMark(mark)) {
                marked.add(child);
            }
        };
        for (Node node = this; node != null; node = marked.poll()) {
            node.forEachChild(spread);
            node.onMarked();
        }
        return true;
    }

    /** Takes its parent's mark, unless it is exempt. */
    final boolean inherit(Mark above) {
        return takes(above) && cancel(above);
    }

    private boolean takes(Mark above) {
        return !isShield() && !above.isLifted()
                && !(this instanceof ScopeNode && requireNonNull(parent).holdsOff(above));
    }

    @Override
    protected final void cancelForInterrupt() {
        cancel(Mark.of(CancelCause.INTERRUPTED, this));
    }

    @Override
    protected final boolean explainsFlag() {
        return cleanup != null && cleanup.explainsFlag();
    }

    @Override
    protected final Cleanup cleanup() {
        Node owner = this;
        while (owner instanceof ScopeNode && owner.parent instanceof Node outer && owner.sharesMarkWith(outer)) {
            owner = outer;
        }
        if (owner.cleanup == null || owner.cleanupFor != owner.verdict) {
            owner.cleanupFor = owner.verdict;
            CleanupTimes times = owner.forest.times;
            owner.cleanup = new Cleanup(times.grace(), times.repeatAfter() != Nanos.FOREVER, owner.cleanup);
        }
        return owner.cleanup;
    }

    final boolean sharesMarkWith(Node other) {
        return isCancelled() && verdict == other.verdict;
    }

    final boolean tryMark(Mark mark) {
        return VERDICT.compareAndSet(this, null, mark)
                || (verdict instanceof Mark old && old.isConditional() && !old.isForced() && !mark.isConditional()
                        && VERDICT.compareAndSet(this, old, mark));
    }

    /** Returns true if it has a mark that holds. */
    final boolean hasUnliftedMark() {
        return verdict instanceof Mark mark && !mark.isLifted();
    }

    /** Returns true if {@code thrown} is a failure of its own, and not the result of a mark that it has. */
    final boolean isFailedBy(Throwable thrown) {
        return !(verdict instanceof Mark mark) || (mark.isLifted() && !mark.isReportedBy(thrown));
    }

    /** Fixes the outcome of a node that has ended, and returns the mark if one came first. */
    final @Nullable Mark seal(boolean ranToItsEnd) {
        boolean sealed = VERDICT.compareAndSet(this, null, SEALED) || (ranToItsEnd && verdict instanceof Mark mark
                && mark.isLifted() && VERDICT.compareAndSet(this, mark, SEALED));
        return sealed ? null : mark();
    }

    /** Lets the mark take effect on this node's thread. It does not block. */
    void onMarked() {
        fireHooks();
        ThreadState own = thread;
        if (own != null && own.work() == this) {
            own.wake(forest.poller);
        }
    }

    @Override
    protected final void fireHooks() {
        for (Hook hook = hooks; hook != null; hook = hook.outer) {
            hook.fire();
        }
        if (token instanceof Token own && !own.isCancelled() && mustStop()) {
            own.fire();
        }
    }

    /** What fires with this node's mark. Only its own thread may ask. */
    final Token token() {
        Token own = token;
        if (own == null || (own.isCancelled() && !mustStop())) {
            own = new Token(forest.background, false);
            token = own; // Pairs with cancel(), which sets the mark and then reads this.
        }
        if (mustStop()) {
            own.fire();
        }
        return own;
    }

    /**
     * Takes over a mark that is still on its way down from an ancestor. It goes from the top, so that no scope in
     * between can end unmarked and pass for a success.
     */
    final void catchUp() {
        Node node = this;
        while (verdict == null && !node.isShield() && node.parent != null) {
            Mark above = node.parent.mark();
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

    /** What this is the node of, if it is a root scope. */
    public @Nullable RootHandle handle() {
        return null;
    }

    boolean isOptional() {
        return false;
    }

    /** Whether its root needs it: neither it nor anything between them is optional. */
    final boolean isRequired() {
        Node node = this;
        while (!node.isOptional() && node.handle() == null && node.parent != null) {
            node = node.parent;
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

    /** Called on the node's own thread when it ends, with the mark that spoiled its result, if one did. */
    final void recordIfSlow(@Nullable Mark mark) {
        if (mark != null && mark.isTimeoutOf(this) && !isOptional()) {
            Claims.topOf(this).timedOut = mark.unfinished();
        }
        if ((parent == null || handle() != null) && !(this instanceof TaskNode<?> task && task.isService())) {
            forest.slowTrees.offer(name(), age(), timedOut);
        }
    }

    /** Gives the node its deadline. Call {@link #armDeadline} once it is linked. */
    final void setTimeout(long timeout) {
        Deadline inherited = parent == null || isShield() ? null : parent.deadline;
        deadline = timeout == Nanos.FOREVER ? inherited : new Deadline(this, timeout, inherited);
    }

    final @Nullable Deadline ownDeadline() {
        return deadline != null && deadline.owner == this ? deadline : null;
    }

    final void armDeadline() {
        Deadline own = ownDeadline();
        if (own != null) {
            own.arm();
        }
    }

    final void disarmDeadline() {
        Deadline own = ownDeadline();
        if (own != null) {
            own.disarm();
        }
    }

    @Override
    protected final InterruptPoller poller() {
        return forest.poller;
    }

    @Override
    protected final Timers clock() {
        return forest.timers;
    }

    @Override
    public final void noteLongWait(String kind, String gate, long nanos) {
        forest.listeners.tell(listener -> listener.waited(kind, gate, Duration.ofNanos(nanos)));
    }

    @Override
    protected final void countForcedYield() {
        forest.forcedYields.increment();
    }

    @Override
    protected final void admitOutsideWork() {
        forest.scheduler.admitOutsideWork();
    }

    @Override
    public final TaskCancelledException cancellation() {
        return cancellation(requireNonNull(mark()));
    }

    public final TaskCancelledException cancellation(Mark mark) {
        return mark.exceptionFor(this);
    }

    public final DeadlineExceededException deadlineExceeded(Mark mark) {
        String message = path() + " ran past its timeout of " + Nanos.format(requireNonNull(deadline).timeout) + "."
                + (mark.unfinished().isEmpty() ? "" : " Unfinished: " + String.join("; ", mark.unfinished()) + ".");
        DeadlineExceededException timeout = new DeadlineExceededException(message, mark.unfinished());
        if (handle() == null) {
            RootHandle.noteSetback(this, timeout);
        }
        return timeout;
    }

    @Override
    public final String toString() {
        return path();
    }
}
