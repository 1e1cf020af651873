package dev.coppice.internal.tree;

import static java.util.Objects.requireNonNull;

import dev.coppice.CancelCause;
import dev.coppice.TaskCancelledException;
import dev.coppice.internal.timer.Nanos;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One thread's place in the trees, and the handshake by which a cancellation interrupts it.
 *
 * <ol>
 *   <li>An interrupt is sent only through the {@link #gate}, and only if the thread's innermost node is cancelled at
 *       that moment.
 *   <li>The thread closes the gate, and clears an interrupt of ours, before it leaves a cancelled node or enters code
 *       that must not be interrupted. So an interrupt never outlives the node that it was meant for.
 *   <li>A canceller sets the mark, and then reads {@link #node}, {@link #activity} and the gate. The thread writes one
 *       of those, and then reads the mark. If the canceller leaves the interrupt to the thread, the thread knows.
 *   <li>Whether a cancelled node is still owed an interrupt is for its {@link Cleanup} to say.
 * </ol>
 *
 * <p>A child's strand is found through its thread's uncaught-exception handler, a field that the thread has anyway; a
 * thread-local would cost each task about 140 bytes. Other threads use a thread-local.
 */
public final class Strand implements Thread.UncaughtExceptionHandler {

    private static final int BUDGET = 128;
    private static final int OPEN = 0;
    private static final int CLOSED = 1;
    private static final int DELIVERING = 2;
    private static final AtomicIntegerFieldUpdater<Strand> GATE =
            AtomicIntegerFieldUpdater.newUpdater(Strand.class, "gate");
    private static final ThreadLocal<@Nullable Strand> LOCAL = new ThreadLocal<>();

    final Thread thread = Thread.currentThread();

    // Written by the thread, and read by anybody.
    volatile @Nullable Node node;
    volatile @Nullable Activity activity;
    private volatile short connections;
    private int turns;

    // Guarded by the gate.
    private volatile int gate;
    /** Whom our last interrupt was for, until the thread next closes the gate. */
    private @Nullable Cleanup sentFor;

    // This thread only.
    @Nullable Hold holds;
    /** The last few failures to leave a shield: they stay failures even in a cancelled node. */
    @Nullable List<Throwable> escaped;
    /** Whether somebody else's interrupt is being held back. */
    boolean interruptOwed;
    private short closures;
    private short spent;

    private Strand() {}

    /** The calling thread's strand, made on first use. */
    public static Strand current() {
        Strand strand = find();
        if (strand == null) {
            strand = new Strand();
            LOCAL.set(strand);
        }
        return strand;
    }

    /** The node that the calling thread is in, if any. */
    public static @Nullable Node currentNode() {
        Strand strand = find();
        return strand == null ? null : strand.node;
    }

    private static @Nullable Strand find() {
        Thread self = Thread.currentThread();
        return self.isVirtual() && self.getUncaughtExceptionHandler() instanceof Strand own && own.thread == self
                ? own
                : LOCAL.get();
    }

    /** Makes the strand of a task's new thread. A root's handler is left to the application. */
    static Strand forNewThread(boolean root) {
        Strand strand = new Strand();
        if (root) {
            LOCAL.set(strand);
        } else {
            strand.thread.setUncaughtExceptionHandler(strand);
        }
        return strand;
    }

    @Override
    public void uncaughtException(Thread failed, Throwable failure) {
        Log.warn("Uncaught exception in " + failed, failure);
    }

    public Thread thread() {
        return thread;
    }

    public @Nullable Node node() {
        return node;
    }

    public long remaining() {
        Node current = node;
        return current == null ? Nanos.FOREVER : current.remaining();
    }

    /** The caller's path, for a message. */
    public String path() {
        Node current = node;
        return current == null ? "a call on thread '" + Log.printable(thread.getName()) + "'" : current.path();
    }

    /** Whether the caller is cancelled. Somebody else's interrupt cancels the innermost node here. */
    public boolean isCancelled() {
        Node current = node;
        if (current == null) {
            return thread.isInterrupted();
        }
        if (thread.isInterrupted() && !current.isCancelled()) {
            current.cancel(Mark.of(CancelCause.INTERRUPTED, current));
        }
        return current.isCancelled();
    }

    /** Notes that the caller's code is being told of its cancellation, if it is cancelled, which starts its grace. */
    public void notice() {
        if (node instanceof Node current && current.isCancelled()) {
            holdInterrupts();
            try {
                current.cleanup().tell(current.forest.grace);
            } finally {
                allowInterrupts();
            }
        }
    }

    /** Whether the caller's code, which is cancelled, has noticed that. */
    public boolean hasNoticed() {
        return askCleanup(Cleanup::isNoticed);
    }

    /** How much of its grace the caller, which is cancelled, has used. */
    public long graceUsed() {
        return askCleanup(Cleanup::age);
    }

    private <T> T askCleanup(Function<Cleanup, T> question) {
        holdInterrupts();
        try {
            return question.apply(requireNonNull(node).cleanup());
        } finally {
            allowInterrupts();
        }
    }

    /** What to throw after {@link #isCancelled} has answered true. It counts as {@linkplain #notice telling}. */
    public TaskCancelledException cancellation() {
        notice();
        Node current = node;
        return current == null
                ? new TaskCancelledException("The thread was interrupted.", CancelCause.INTERRUPTED)
                : current.cancellation(requireNonNull(current.mark()));
    }

    /** Starts an operation: spends from the cooperative budget, and throws if the caller is cancelled. */
    public void checkpoint() {
        spend();
        if (isCancelled()) {
            throw cancellation();
        }
    }

    /** Spends from the cooperative budget, and yields if it is used up. */
    public void spend() {
        if (++spent > BUDGET) {
            if (node instanceof Node current && thread.isVirtual()) {
                current.forest.forcedYields.increment();
            }
            giveWay();
        }
    }

    public void yieldNow() {
        giveWay();
        checkpoint();
    }

    private void giveWay() {
        if (thread.isVirtual()) {
            Thread.yield();
        }
        endTurn();
    }

    /** Notes that the thread has been off its carrier. */
    void endTurn() {
        spent = 0;
        Node current = node;
        if (++turns % BUDGET == 0 && current != null && thread.isVirtual()) {
            current.forest.scheduler.admitOutsideWork();
        }
    }

    /** How often the thread has waited or yielded in Coppice. Other threads may read a stale count. */
    public int turns() {
        return turns;
    }

    /** Lets the thread know that its innermost node has been marked. It does not block. */
    void wake(Forest forest) {
        if (activity instanceof Wait) {
            LockSupport.unpark(thread);
        } else if (Thread.currentThread() == thread) {
            interruptIfCancelled();
        } else if (gate != CLOSED) {
            forest.courier.execute(this::interruptIfCancelled);
        }
    }

    /** May block when another thread calls it, because an interrupt closes the channel that its target is in. */
    public void interruptIfCancelled() {
        deliver(false, 0);
    }

    /** Wakes the thread once more, and interrupts it if its flag has been clear for {@code quietFor}. May block. */
    void chase(long quietFor) {
        if (activity instanceof Wait) {
            LockSupport.unpark(thread);
        } else {
            deliver(true, quietFor);
        }
    }

    private void deliver(boolean mayRepeat, long quietFor) {
        Node before = node;
        if (before == null || !before.isCancelled() || !enterGate(DELIVERING)) {
            return;
        }
        try {
            if (node instanceof Node current && current.isCancelled()) {
                Cleanup cleanup = current.cleanup();
                boolean flag = thread.isInterrupted();
                boolean again = mayRepeat && cleanup.repeatsAfter(quietFor, flag);
                if (again || (!flag && sentFor == null && cleanup.isInterruptDue())) {
                    sentFor = cleanup;
                    thread.interrupt();
                }
            }
        } finally {
            gate = OPEN;
        }
    }

    /** Waits out another delivery, and answers false if the gate is closed. */
    private boolean enterGate(int state) {
        while (!GATE.compareAndSet(this, OPEN, state)) {
            if (gate == CLOSED) {
                return false;
            }
            Thread.yield();
        }
        return true;
    }

    /** Clears the interrupt flag, and sends no interrupt until the matching {@link #allowInterrupts}. */
    public void holdInterrupts() {
        if (closures++ == 0) {
            enterGate(CLOSED);
            boolean flag = Thread.interrupted();
            if (sentFor == null) {
                interruptOwed |= flag;
            } else if (!flag) {
                sentFor.consume();
            }
            sentFor = null;
        }
    }

    void oweForeignInterrupt() {
        interruptOwed = true;
        if (node instanceof Node current && current.isCancelled()) {
            current.cleanup().noteForeign();
        }
    }

    /** Restores somebody else's interrupt, and interrupts the thread if its node is owed that. */
    public void allowInterrupts() {
        if (--closures == 0) {
            if (Thread.interrupted()) {
                oweForeignInterrupt(); // None of ours comes through the closed gate.
            }
            if (interruptOwed) {
                interruptOwed = false;
                thread.interrupt();
            }
            gate = OPEN;
            interruptIfCancelled();
        }
    }

    /** Says what the thread is about to wait for outside Coppice, and returns what to put back afterwards. */
    public @Nullable Activity announce(@Nullable Activity next) {
        Activity previous = activity;
        activity = next;
        return previous;
    }

    public Hold hold(Object resource) {
        Hold hold = new Hold(resource, holds);
        holds = hold;
        return hold;
    }

    public void release(Hold hold) {
        hold.release();
        holds = hold.outer;
    }

    /** Whether this code, or code that spawned it, holds {@code resource}. */
    public boolean holds(Object resource) {
        return Hold.includes(holds, resource);
    }

    /** Counts a database connection that this thread has borrowed or that, from any thread, has been returned. */
    public synchronized void countConnections(int change) {
        connections += (short) change;
    }

    public boolean hasConnection() {
        return connections > 0;
    }

    void noteEscaped(Throwable failure) {
        Stream<Throwable> earlier = escaped == null ? Stream.empty() : escaped.stream();
        escaped = Stream.concat(Stream.of(failure), earlier).limit(16).toList();
    }

    /** Whether {@code thrown} is a failure even when a cancelled node throws it. */
    public boolean outranksCancellation(Throwable thrown) {
        if (thrown instanceof Error) {
            return true;
        }
        Throwable cause = thrown;
        for (int depth = 0; escaped != null && cause != null && depth < 32; depth++, cause = cause.getCause()) {
            if (escaped.contains(cause) || !Collections.disjoint(escaped, List.of(cause.getSuppressed()))) {
                return true;
            }
        }
        return false;
    }
}
