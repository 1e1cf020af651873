package dev.coppice.internal.task;

import static java.util.Objects.requireNonNull;

import dev.coppice.CancelCause;
import dev.coppice.ContextPropagator;
import dev.coppice.Task;
import dev.coppice.internal.thread.Activity;
import dev.coppice.internal.thread.HeldResource;
import dev.coppice.internal.thread.Signal;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.tree.CancelReason;
import dev.coppice.internal.tree.Children;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.ScopeNode;
import dev.coppice.internal.tree.ScopeRoot;
import dev.coppice.internal.tree.TreeObserver;
import dev.coppice.internal.tree.UnjoinedFailures;
import dev.coppice.internal.util.Bodies;
import dev.coppice.spi.Permit;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A task, from its spawn to its outcome.
 *
 * <ol>
 *   <li>Whoever moves {@link #phase} from {@code NEW} decides whether the body runs: its thread, or a canceller.
 *   <li>A task is <i>settled</i> (its scope and joiners learn the outcome) once and <i>released</i> (its permit and
 *       its place in the count return) once. Only for an abandoned task are those apart: the canceller settles it.
 *   <li>Its scope learns of a failure before its permit returns, so that a batch starts nothing after a failure. Its
 *       permit returns before joiners wake, and they wake before the scope can end.
 * </ol>
 */
public final class TaskNode<T extends @Nullable Object> extends Node
        implements Task<T>, Runnable, UnjoinedFailures.Failed {

    private static final int NEW = 0;
    private static final int RUNNING = 1;
    private static final int ABANDONED = 2;
    private static final int ENDED = 3;
    @SuppressWarnings("rawtypes")
    private static final AtomicIntegerFieldUpdater<TaskNode> PHASE =
            AtomicIntegerFieldUpdater.newUpdater(TaskNode.class, "phase");

    private final Signal done = new Signal();
    private final Children.Link link = new Children.Link(this);
    private final TaskWrappers wrappers;
    private final boolean optional;
    private final boolean abandonOnCancel;
    private final boolean service;
    private volatile boolean observed;
    private volatile int phase;
    volatile Launcher.@Nullable Seat seat;

    // Dropped as soon as they have served, so that a finished task holds on to its outcome alone.
    private @Nullable Callable<T> body;
    private ContextPropagator.@Nullable Snapshot spawnersContext;
    private @Nullable HeldResource holds;
    private @Nullable Consumer<Permit.Outcome> lease;
    private Children.@Nullable Link abandonedLink;

    // Published by done; a failure also by the reason that it leaves on the scope.
    private @Nullable T result;
    private @Nullable Throwable failure;

    TaskNode(TaskSpec spec, @Nullable Callable<T> body, ThreadState spawner) {
        super(spec.context, spec.scope, spec.name, spec.newRoot(body == null ? null : Node.on(spawner)));
        this.wrappers = spec.factory.wrappers();
        this.optional = spec.optional;
        this.abandonOnCancel = spec.abandonOnCancel;
        this.service = spec.service;
        if (body == null) {
            return;
        }
        if (spec.observed) {
            this.observed = true;
        }
        Callable<T> work = TreeObserver.current() instanceof TreeObserver test ? test.<T>spawning(this, body) : body;
        this.body = spec.decorated ? wrappers.decorate(work, this) : work;
        this.spawnersContext = service ? null : spec.factory.captureContext();
        HeldResource inherited = spec.scope == null ? null : spec.scope.holdsFor(spawner);
        this.holds = spec.held == null ? inherited : spec.held.within(inherited);
        this.lease = spec.lease;
        setTimeout(spec.timeout);
    }

    /** An optional task that was not admitted. It is in no tree, and exists for its joiner. */
    static <T extends @Nullable Object> TaskNode<T> refused(TaskSpec spec, ThreadState spawner, Throwable refusal) {
        TaskNode<T> task = new TaskNode<>(spec, null, spawner);
        task.phase = ENDED;
        task.failure = refusal;
        task.trySetReason(CancelReason.failed(task, refusal));
        task.done.fire();
        return task;
    }

    /** Counts the task and links it into its tree, or throws and does neither. */
    void enlist() {
        context.telemetry().tasks().admit(this, parent == null);
        try {
            if (!(parent instanceof ScopeNode scope)) {
                context.roots().add(this, link);
            } else if (!scope.link(link)) {
                throw new IllegalStateException("Cannot spawn '" + name() + "': the scope " + scope.path()
                        + " has ended. Spawn inside its body, or use spawnRoot for work that outlives it.");
            } else if (scope.cancelReason() instanceof CancelReason above) {
                inherit(above);
            }
        } catch (RuntimeException refusal) {
            context.telemetry().tasks().countRefused();
            throw refusal;
        }
        armDeadline();
    }

    /** Ends a task that its launcher did not take. Unless the refusal is for the joiner, the spawner throws it. */
    void neverStarted(Throwable refusal, boolean toJoiner) {
        if (PHASE.compareAndSet(this, NEW, ENDED)) {
            observed = true;
            trySetReason(toJoiner ? CancelReason.failed(this, refusal) : CancelReason.of(CancelCause.REQUESTED, this));
            conclude(null, false);
            release(null);
            publish();
        }
    }

    /** Fails a task that was accepted, and that its pool cannot start after all. Not here, or a queue would recurse. */
    public void failToStart(Throwable cause) {
        ScopeRoot.noteRefusalOrTimeout(this, cause);
        context.background().run("Ending " + path(), () -> cancel(CancelReason.failed(this, cause)));
    }

    @Override
    public void run() {
        if (parent != null && Thread.currentThread().isVirtual()) {
            ThreadState.runChild(this::perform);
        } else {
            perform();
        }
    }

    private void perform() {
        ThreadState own = ThreadState.current();
        context.scheduler().heartbeat();
        Callable<T> work = body;
        thread = own;
        own.moveTo(this);
        if (work == null || !PHASE.compareAndSet(this, NEW, RUNNING)) {
            leaveThread(own, true);
            return;
        }
        body = null;
        Launcher.Seat taken = seat;
        HeldResource poolThread = taken == null ? null : new HeldResource(taken.pool()).within(holds);
        own.setHeld(poolThread == null ? holds : poolThread);
        Throwable thrown = null;
        T value = null;
        boolean runs = !hasReasonInForce();
        try {
            effects().countOutside(1);
            try {
                value = runs ? call(work) : null;
            } finally {
                effects().countOutside(-1);
            }
        } catch (Throwable t) {
            thrown = t;
        }
        if (poolThread != null) {
            poolThread.markReleased();
        }
        finish(own, value, thrown, runs);
    }

    @SuppressWarnings("try")
    private @Nullable T call(Callable<T> work) throws Exception {
        ContextPropagator.Snapshot captured = spawnersContext;
        spawnersContext = null;
        try (AutoCloseable restored = captured == null ? null : captured.restore()) {
            try {
                return work instanceof TaskWrappers.Decorated<T> decorated
                        ? decorated.call() : wrappers.<T>call(this, work);
            } finally {
                noteBodyEnded(cancelReason()); // While its trace is still current.
            }
        }
    }

    private void finish(ThreadState own, @Nullable T value, @Nullable Throwable thrown, boolean ran) {
        boolean wasCancelled = isCancelled();
        if (thrown != null && isFailedBy(thrown)) {
            trySetReason(CancelReason.failed(this, thrown));
        }
        CancelReason reason = seal(ran && thrown == null && !abandonOnCancel); // An abandoned one has been settled.
        boolean outranks = thrown != null && own.outranksCancellation(thrown);
        leaveThread(own, reason != null || wasCancelled);
        boolean abandoned = PHASE.getAndSet(this, ENDED) == ABANDONED;
        if (abandoned) {
            if (outranks) {
                context.background().warn(path() + " failed after it was abandoned.", thrown);
            }
            release(Task.State.CANCELLED);
            context.roots().removeAbandoned(requireNonNull(abandonedLink));
            return;
        }
        result = reason == null ? value : null;
        release(conclude(thrown, outranks));
        publish();
    }

    private void leaveThread(ThreadState own, boolean mayBeInterrupted) {
        own.leaveTask(mayBeInterrupted);
        thread = null;
    }

    /** Works out the outcome, and tells the scope. */
    private Task.State conclude(@Nullable Throwable thrown, boolean outranks) {
        disarmDeadline();
        CancelReason reason = cancelReason();
        if (reason == null) {
            return Task.State.SUCCEEDED;
        }
        failure = TaskOutcome.failureOf(this, reason, thrown, outranks);
        return TaskOutcome.tellOwner(this, reason, thrown, outranks);
    }

    /** Gives back all that the task had. The outcome is null if it was refused. */
    private void release(Task.@Nullable State outcome) {
        if (lease != null) {
            lease.accept(TaskOutcome.forPermit(outcome));
        }
        if (seat instanceof Launcher.Seat taken) {
            taken.leave(TaskOutcome.forPermit(outcome));
            seat = null;
        }
        body = null;
        spawnersContext = null;
        holds = null;
        lease = null;
        if (parent == null) {
            root().forgetStarter();
        }
        if (outcome == null) {
            context.telemetry().tasks().countRefused();
        } else {
            context.telemetry().tasks().countEnded(outcome);
            if (parent == null && !service) {
                root().end(cancelReason(), false);
            }
            context.telemetry().listeners().taskEnded(name(), outcome, this::age);
        }
    }

    private void publish() {
        done.fire();
        if (parent instanceof ScopeNode scope) {
            scope.unlink(link);
        } else {
            context.roots().remove(this, link);
        }
    }

    @Override
    protected void onCancelled() {
        if (PHASE.compareAndSet(this, NEW, ENDED)) {
            context.cancellations().offTimerThread(() -> {
                release(conclude(null, false));
                publish();
            });
            return;
        }
        super.onCancelled();
        if (abandonOnCancel) {
            abandon();
        }
    }

    private void abandon() {
        Children.Link asRoot = new Children.Link(this);
        if (!context.roots().addAbandoned(asRoot)) {
            return;
        }
        abandonedLink = asRoot;
        if (PHASE.compareAndSet(this, RUNNING, ABANDONED)) {
            context.cancellations().offTimerThread(() -> {
                conclude(null, false);
                publish();
            });
        } else {
            context.roots().removeAbandoned(asRoot);
        }
    }

    /** For a pool: gives the task its seat, and says whether it still wants it. */
    public boolean take(Launcher.Seat offered) {
        seat = offered; // Pairs with release(), which runs after the phase has changed and then reads the seat.
        return phase == NEW;
    }

    /** Whether the task would have to wait for something that its spawner, or one further up, is holding. */
    public boolean inherits(Object resource) {
        return HeldResource.includes(holds, resource);
    }

    /** Cancels the task only if its body has not begun, and says whether it did. */
    public boolean cancelIfQueued() {
        if (!PHASE.compareAndSet(this, NEW, ENDED)) {
            return false;
        }
        trySetReason(CancelReason.of(CancelCause.REQUESTED, this));
        release(conclude(null, false));
        publish();
        return true;
    }

    /** For a body that hands its exception to a future instead of throwing it: counts the task as failed. */
    public void failObserved(Throwable thrown) {
        observed = true;
        trySetReason(CancelReason.failed(this, thrown));
    }

    @Override
    public boolean cancel() {
        return cancel(CancelReason.of(CancelCause.REQUESTED, this));
    }

    /** Cancels it and interrupts it wherever it is, as {@code Future.cancel(true)} promises. */
    public void interrupt() {
        if (!cancel(CancelReason.of(CancelCause.REQUESTED, this).force())
                && cancelReason() instanceof CancelReason earlier
                && earlier.origin() == this && earlier.failureOf(this) == null) {
            earlier.force(); // The poller and the chaser act on it.
        }
    }

    @Override
    @SuppressWarnings("NullAway") // The result is null only if T admits that.
    public T join() {
        Throwable thrown = TaskJoin.await(this);
        if (thrown != null) {
            if (!optional && parent != null) {
                ThreadState.current().notice(); // The failure has cancelled the scope, and so most likely the joiner.
            }
            throw Bodies.<RuntimeException>rethrow(thrown);
        }
        return result;
    }

    @Override
    @SuppressWarnings("NullAway") // As above.
    public T joinOr(T fallback) {
        Throwable thrown = TaskJoin.await(this);
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown == null ? result : fallback;
    }

    @Override
    public boolean isDone() {
        return done.hasFired();
    }

    @Override
    public Task.State state() {
        if (!isDone()) {
            return Task.State.RUNNING;
        }
        return failure != null ? Task.State.FAILED : isCancelled() ? Task.State.CANCELLED : Task.State.SUCCEEDED;
    }

    @Override
    public CompletableFuture<T> toCompletableFuture() {
        return TaskFuture.of(this);
    }

    @Override
    public @Nullable Activity activity() {
        return phase == NEW ? seat : super.activity();
    }

    public Signal done() {
        return done;
    }

    /** The result of a task that has succeeded. */
    @Nullable T result() {
        return result;
    }

    /** What {@link #join} throws for a task that has failed. */
    public @Nullable Throwable failure() {
        return failure;
    }

    void observe() {
        observed = true;
    }

    @Override
    public void reportUnlessJoined() {
        if (!observed) {
            context.telemetry().tasks().countUnjoinedFailure();
            context.background().warn(path() + " failed, and nobody joined it.", failure);
        }
    }

    public boolean hasStarted() {
        return phase != NEW;
    }

    public boolean isAbandoned() {
        return phase == ABANDONED;
    }

    @Override
    public boolean isOptional() {
        return optional;
    }

    public boolean isService() {
        return service;
    }
}
