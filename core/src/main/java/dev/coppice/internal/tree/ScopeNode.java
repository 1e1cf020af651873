package dev.coppice.internal.tree;

import static java.util.Objects.requireNonNull;

import dev.coppice.Body;
import dev.coppice.CancelCause;
import dev.coppice.CheckedFunction;
import dev.coppice.Scope;
import dev.coppice.TaskAbortedException;
import dev.coppice.TaskBuilder;
import dev.coppice.TaskCancelledException;
import dev.coppice.TaskSet;
import dev.coppice.internal.thread.HeldResource;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.thread.UncancellableWait;
import dev.coppice.internal.thread.Wait;
import dev.coppice.internal.util.Bodies;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A scope, a shield or a root scope: a node whose body runs on the thread that opened it, and which waits for its
 * tasks. Beyond those of a {@link Node}, it keeps these invariants:
 *
 * <ol>
 *   <li>Only its own thread enters and leaves it, so one thread's scopes nest. Any thread may spawn into it, report to
 *       it or cancel it.
 *   <li>Its thread moves in before it reads a reason, its own or its parent's. So a cancellation that misses the thread
 *       is seen before the body runs.
 *   <li>It closes {@link #children} only when that is empty, and is sealed only afterwards. So a task that was linked
 *       is waited for, one that comes too late is refused, and each child's failure is known at the seal.
 *   <li>The first event is its reason, and all that comes later goes to {@link #lateFailures}. It throws a failure
 *       before a timeout or a cancellation, and those only if they cut the body or a required task short.
 *   <li>Its thread leaves with no interrupt that was meant for this scope, and with anybody else's.
 *   <li>A root stays in the {@link RootRegistry} until all of that is done, so a shutdown waits for all of it.
 *   <li>A shield takes no reason and no deadline from above, and is never a root.
 * </ol>
 */
public final class ScopeNode extends Node implements Scope {

    private static final AtomicReferenceFieldUpdater<ScopeNode, @Nullable LateFailures> LATE_FAILURES =
            AtomicReferenceFieldUpdater.newUpdater(ScopeNode.class, LateFailures.class, "lateFailures");

    private final boolean shield;
    private final @Nullable HeldResource holds;
    private final Children children = new Children();
    /** Set for a root, and for a scope inside another runtime's tree: its own runtime must know of it too. */
    private Children.@Nullable Link rootLink;
    private volatile @Nullable Wait closing;
    private volatile boolean cutShort;
    private volatile @Nullable LateFailures lateFailures;

    private ScopeNode(TreeContext context, ThreadState thread, String name, boolean shield, @Nullable Root own) {
        super(context, Node.on(thread), name, own);
        this.thread = thread;
        this.shield = shield;
        this.holds = thread.held();
    }

    public static <T extends @Nullable Object, X extends Throwable> T run(
            TreeContext context, String name, long timeout, CheckedFunction<? super ScopeNode, T, X> body) throws X {
        ThreadState thread = ThreadState.current();
        Root own = thread.work() == null ? Root.unprofiled(name) : null;
        return new ScopeNode(context, thread, name, false, own).execute(timeout, body);
    }

    /** Makes the top node of a root, for this thread to {@link #execute}. */
    static ScopeNode forRoot(TreeContext context, Root root) {
        return new ScopeNode(context, ThreadState.current(), root.name(), false, root);
    }

    public static <T extends @Nullable Object, X extends Throwable> T shield(long timeout, Body<T, X> body) throws X {
        ThreadState thread = ThreadState.current();
        Node current = Node.on(thread);
        if (current == null) {
            return body.call();
        }
        return new ScopeNode(current.context, thread, "shield", true, null).<T, X>execute(timeout, _ -> body.call());
    }

    /** {@link SharedWork} knows the start of a scope by this method's name. */
    <T extends @Nullable Object, X extends Throwable> T execute(
            long timeout, CheckedFunction<? super ScopeNode, T, X> body) throws X {
        ThreadState own = requireNonNull(thread);
        boolean interruptOwed = enter(own, timeout);
        T result;
        try {
            if (isRoot()) {
                effects().countOutside(1);
            }
            CancelReason early = cancelReason();
            if (early != null) {
                throw early.exceptionFor(this);
            }
            result = body.apply(this);
        } catch (Throwable thrown) {
            report(thrown, own.outranksCancellation(thrown));
            throw Bodies.<RuntimeException>rethrow(requireNonNull(leave(own, thrown, interruptOwed)));
        }
        Throwable instead = leave(own, null, interruptOwed);
        if (instead != null) {
            throw Bodies.<RuntimeException>rethrow(instead);
        }
        return result;
    }

    /** Links the scope, and says whether a shield is holding back somebody else's interrupt. */
    private boolean enter(ThreadState own, long timeout) {
        setTimeout(timeout);
        if (!shield && (parent == null || parent.context.roots() != context.roots())) {
            rootLink = new Children.Link(this);
            context.scheduler().heartbeat();
            context.roots().add(this, rootLink);
        }
        if (isRoot() && root().isCounted() && root().kind() instanceof String kind) {
            context.telemetry().profiles().countBegun(kind);
        }
        boolean interruptOwed = false;
        if (shield) {
            interruptOwed = own.enterShield(this);
        } else {
            own.dropFlagIfLeftToFinish();
            own.moveTo(this);
        }
        if (parent != null) {
            parent.inner = this;
            CancelReason above = parent.cancelReason();
            if (above != null) {
                inherit(above);
            }
        }
        armDeadline();
        return interruptOwed;
    }

    /** Waits for the children, unlinks the scope, and returns what it has to throw. */
    private @Nullable Throwable leave(ThreadState own, @Nullable Throwable thrown, boolean interruptOwed) {
        while (!children.tryClose()) {
            if (!context.scheduler().awaitBriefly(() -> children.size() == 0, false, own::giveWay)) {
                awaitChildren(own);
            }
        }
        boolean wasCancelled = isCancelled();
        CancelReason reason = seal(!cutShort);
        disarmDeadline();
        if (parent != null) {
            parent.inner = null;
        }
        returnThread(own, reason, wasCancelled, interruptOwed);
        try {
            return conclude(own, reason, thrown);
        } finally {
            if (rootLink != null) {
                context.roots().remove(this, rootLink);
            }
        }
    }

    /** Gives the thread back to the parent, without this scope's interrupt and with anybody else's. */
    private void returnThread(
            ThreadState own, @Nullable CancelReason reason, boolean wasCancelled, boolean interruptOwed) {
        if (reason == null && !wasCancelled && !shield) {
            own.moveTo(parent);
            own.interruptIfCancelled();
        } else {
            boolean interrupted =
                    reason != null && reason.cause() == CancelCause.INTERRUPTED && reason.origin() == this;
            own.leaveScope(parent, shield, interrupted, interruptOwed);
        }
    }

    private @Nullable Throwable conclude(ThreadState own, @Nullable CancelReason reason, @Nullable Throwable thrown) {
        Throwable outcome = reason == null ? null : outcome(own, reason, thrown);
        if (shield && outcome != null) {
            own.noteEscaped(outcome);
        } else if (parent == null) {
            own.forgetEscaped();
        } else if (outcome != null && sharesReasonWith(parent)) {
            own.notice();
        }
        LateFailures late = lateFailures;
        if (late != null) {
            late.unjoined().logOlderThan(0);
        }
        noteBodyEnded(outcome == null ? null : reason);
        if (isRoot()) {
            root().end(reason, outcome != null);
        }
        return outcome;
    }

    private void awaitChildren(ThreadState own) {
        UncancellableWait wait = new UncancellableWait(own) {
            @Override
            protected boolean isReady() {
                return children.size() == 0;
            }

            @Override
            public boolean isOver() {
                return children.showsNone(); // The last child leaves the list a moment before it leaves the count.
            }

            @Override
            public String kind() {
                return "child";
            }
        };
        closing = wait; // Pairs with unlink(), which lowers the count and then reads this.
        wait.awaitToTheEnd();
        closing = null;
    }

    private @Nullable Throwable outcome(ThreadState own, CancelReason reason, @Nullable Throwable thrown) {
        LateFailures late = lateFailures;
        Throwable outcome = reason.failureOf(this);
        if (outcome == null && late != null && late.failure() != null) {
            outcome = late.failure();
            own.noteEscaped(requireNonNull(outcome));
        }
        if (outcome == null) {
            if (thrown == null && !cutShort) {
                return null;
            }
            if (reason.isTimeoutOf(this)) {
                outcome = reason.asTimeout();
            } else if (reason.origin() == this && reason.cause() == CancelCause.REQUESTED) {
                // Its caller is not cancelled.
                outcome = new TaskAbortedException(reason.explain(this), reason.cause());
            } else {
                outcome = thrown instanceof TaskCancelledException ? thrown : reason.exceptionFor(this);
            }
        }
        if (late != null) {
            late.suppressInto(outcome);
        }
        return outcome;
    }

    /** Takes an exception of the body or of a required child. It fails the scope, unless something else came first. */
    public void report(Throwable thrown, boolean outranksCancellation) {
        cutShort = true;
        if (!isFailedBy(thrown) || !cancel(CancelReason.failed(this, thrown))) {
            lateFailures().add(thrown, outranksCancellation);
        }
    }

    /** Takes what a cancelled child threw as it unwound. */
    public void suppress(Throwable thrown) {
        lateFailures().add(thrown, false);
    }

    public void noteCutShort() {
        cutShort = true;
    }

    /** Remembers an optional child's failure, to log it if nobody has joined it when the scope ends. */
    public void watchForJoin(UnjoinedFailures.Failed failed) {
        lateFailures().unjoined().add(failed);
    }

    private LateFailures lateFailures() {
        LateFailures late = lateFailures;
        if (late != null) {
            return late;
        }
        LATE_FAILURES.compareAndSet(this, null, new LateFailures());
        return requireNonNull(lateFailures);
    }

    public boolean link(Children.Link link) {
        return children.add(link);
    }

    public void unlink(Children.Link link) {
        if (children.remove(link)) {
            Wait wait = closing;
            if (wait != null) {
                wait.run();
            }
        }
    }

    /** What a task inherits: its spawner's holds or, if that has none, those that the scope was opened under. */
    public @Nullable HeldResource holdsFor(ThreadState spawner) {
        return spawner.held() != null ? spawner.held() : holds;
    }

    @Override
    public void forEachChild(Consumer<Node> action) {
        super.forEachChild(action);
        children.forEach(action);
    }

    @Override
    public boolean isShield() {
        return shield;
    }

    @Override
    public TaskBuilder task(String name) {
        return context.tasks().task(this, name);
    }

    @Override
    public <T extends @Nullable Object> TaskSet<T> taskSet() {
        return context.tasks().<T>taskSet(this);
    }
}
