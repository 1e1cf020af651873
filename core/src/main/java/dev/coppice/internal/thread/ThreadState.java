package dev.coppice.internal.thread;

import static java.util.Objects.requireNonNull;

import dev.coppice.CancelCause;
import dev.coppice.TaskCancelledException;
import dev.coppice.internal.util.CancelPoint;
import dev.coppice.internal.util.Causes;
import dev.coppice.internal.util.Log;
import dev.coppice.internal.util.Nanos;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One thread's place in the trees: the node that it is in, what it holds and waits for, and whether it has to stop.
 *
 * <p>A child's state is found through its thread's uncaught-exception handler, which is one read of a field. In case
 * the child replaces that handler, the state is also bound to a scoped value. Other threads use a thread-local.
 */
public final class ThreadState extends InterruptHandshake implements Thread.UncaughtExceptionHandler {

    private static final int BUDGET = 128;
    private static final ThreadLocal<@Nullable ThreadState> LOCAL = new ThreadLocal<>();
    private static final ScopedValue<ThreadState> BOUND = ScopedValue.newInstance();

    /** Written by the thread, and read by anybody. */
    private int turns;

    // This thread only.
    private @Nullable HeldResource holds;
    private @Nullable HeldResource taken;
    /** The last few failures to leave a shield: they stay failures even in a cancelled node. */
    private @Nullable List<Throwable> escaped;
    private short spent;

    private ThreadState() {}

    /** The calling thread's state, made on first use. */
    public static ThreadState current() {
        ThreadState state = find();
        if (state == null) {
            state = new ThreadState();
            LOCAL.set(state);
        }
        return state;
    }

    /** The node that the calling thread is in, if any. */
    public static @Nullable Work currentWork() {
        ThreadState state = find();
        return state == null ? null : state.work;
    }

    private static @Nullable ThreadState find() {
        Thread self = Thread.currentThread();
        if (self.isVirtual() && self.getUncaughtExceptionHandler() instanceof ThreadState own && own.thread == self) {
            return own;
        }
        return findElsewhere(self);
    }

    private static @Nullable ThreadState findElsewhere(Thread self) {
        ThreadState local = LOCAL.get();
        // A StructuredTaskScope's forks inherit the binding.
        return local == null && BOUND.isBound() && BOUND.get().thread == self ? BOUND.get() : local;
    }

    /** Runs a child task on its new virtual thread. A root's handler is left to the application. */
    public static void runChild(Runnable task) {
        ThreadState state = new ThreadState();
        state.thread.setUncaughtExceptionHandler(state);
        ScopedValue.where(BOUND, state).run(task);
    }

    @Override
    public void uncaughtException(Thread failed, Throwable failure) {
        Log.warn("Uncaught exception in " + failed, failure);
    }

    public Thread javaThread() {
        return thread;
    }

    public @Nullable Work work() {
        return work;
    }

    public @Nullable Activity activity() {
        return activity;
    }

    /** Moves the thread into a task or a scope, or out of one that ends uncancelled. */
    public void moveTo(@Nullable Work next) {
        work = next;
    }

    /** Moves the thread into a shield, and says whether that holds back somebody else's interrupt. */
    public boolean enterShield(Work shield) {
        holdInterrupts();
        boolean heldBack = interruptOwed;
        interruptOwed = false;
        work = shield;
        allowInterrupts();
        return heldBack;
    }

    /**
     * Moves the thread out of a shield or a cancelled scope, without that scope's interrupt and with anybody else's.
     *
     * @param interrupted whether somebody else's interrupt is what cancelled the scope
     * @param heldBack what {@link #enterShield} answered
     */
    public void leaveScope(@Nullable Work parent, boolean shield, boolean interrupted, boolean heldBack) {
        holdInterrupts();
        if (requireNonNull(work).explainsFlag()) {
            interruptOwed = false; // The code has put our interrupt back, as well-behaved code does.
        }
        boolean foreign = interrupted || (shield && interruptOwed);
        interruptOwed |= heldBack;
        work = parent;
        if (foreign) {
            oweForeignInterrupt();
        }
        allowInterrupts();
    }

    /** Forgets the task that the thread has run. The thread is the task's or a pool's: nobody is owed its flag. */
    public void leaveTask(boolean mayBeInterrupted) {
        if (mayBeInterrupted) {
            holdInterrupts();
            interruptOwed = false;
        }
        work = null;
        holds = null;
        escaped = null;
        if (mayBeInterrupted) {
            allowInterrupts();
        }
    }

    public long remaining() {
        Work current = work;
        return current == null ? Nanos.FOREVER : current.remaining();
    }

    /** The caller's path, for a message. */
    public String path() {
        Work current = work;
        return current == null ? "a call on thread '" + Log.printable(thread.getName()) + "'" : current.path();
    }

    /** Whether the caller has to stop. Somebody else's interrupt cancels the innermost node here. */
    public boolean isCancelled() {
        Work current = work;
        if (current == null) {
            return thread.isInterrupted();
        }
        dropFlagIfLeftToFinish();
        if (!thread.isInterrupted()) {
            return current.isCancelled() && current.mustStop();
        }
        if (!current.isCancelled()) {
            current.cancelForInterrupt();
        }
        return current.isCancelled(); // Nothing holds it off, since a thread cannot park with its flag set.
    }

    /** Clears an interrupt of ours that the code has put back, if it has since entered work that must finish. */
    public void dropFlagIfLeftToFinish() {
        if (work instanceof Work current && current.isCancelled() && thread.isInterrupted() && !current.mustStop()) {
            askCleanup(cleanup -> interruptOwed &= !cleanup.takeBackInterrupt());
        }
    }

    /** Notes that the caller's code is being told of its cancellation, if it is cancelled, which starts its grace. */
    public void notice() {
        if (work instanceof Work current && current.mustStop()) {
            tell(false);
        }
    }

    /** The same for a caller that has to stop. It can also clear a flag of ours that a library has put back. */
    public void tell(boolean clearFlag) {
        if (work instanceof Work current && current.isCancelled()) {
            current.onNoticed();
            askCleanup(cleanup -> {
                interruptOwed &= !(clearFlag && cleanup.explainsFlag());
                cleanup.tell();
                return true;
            });
        }
    }

    /** Gets at the cleanup of the caller, which is cancelled. */
    public <T> T askCleanup(Function<Cleanup, T> question) {
        holdInterrupts();
        try {
            return question.apply(requireNonNull(work).cleanup());
        } finally {
            allowInterrupts();
        }
    }

    /** What to throw after {@link #isCancelled} has answered true. It counts as {@linkplain #notice telling}. */
    public TaskCancelledException cancellation() {
        tell(false);
        Work current = work;
        return current == null
                ? new TaskCancelledException("The thread was interrupted.", CancelCause.INTERRUPTED)
                : current.cancellation();
    }

    /** Starts an operation: spends from the cooperative budget, and throws if the caller is cancelled. */
    public void checkpoint() {
        spend();
        if (isCancelled()) {
            throw cancellation();
        }
    }

    /** A {@link #checkpoint} that starts a wait. Tell the result when the wait has succeeded. */
    public CancelPoint beginWait(CancelPoint.Kind kind, @Nullable String subject) {
        CancelPoint point = CancelPoint.before(kind, subject);
        checkpoint();
        if (point.during()) {
            throw cancellation();
        }
        return point;
    }

    /** Spends from the cooperative budget, and yields if it is used up. */
    public void spend() {
        if (++spent > BUDGET) {
            if (work instanceof Work current && thread.isVirtual()) {
                current.countForcedYield();
            }
            giveWay();
        }
    }

    public void yieldNow() {
        giveWay();
        checkpoint();
    }

    /** Yields, whether or not the caller is cancelled. */
    public void giveWay() {
        if (thread.isVirtual()) {
            Thread.yield();
        }
        endTurn();
    }

    /** Notes that the thread has been off its carrier. */
    void endTurn() {
        spent = 0;
        Work current = work;
        if (++turns % BUDGET == 0 && current != null && thread.isVirtual()) {
            current.admitOutsideWork();
        }
    }

    /** How often the thread has waited or yielded in Coppice. Other threads may read a stale count. */
    public int turns() {
        return turns;
    }

    /** Says what the thread is about to wait for outside Coppice, and returns what to put back afterwards. */
    public @Nullable Activity announce(@Nullable Activity next) {
        Activity previous = activity;
        if (work instanceof Work current && mayHideEffects(previous) != mayHideEffects(next)) {
            current.effects().countOutside(mayHideEffects(next) ? 1 : -1);
        }
        activity = next;
        return previous;
    }

    private static boolean mayHideEffects(@Nullable Activity activity) {
        return activity == null || activity.mayHideEffects();
    }

    /** The innermost thing that this code holds. */
    public @Nullable HeldResource held() {
        return holds;
    }

    public void setHeld(@Nullable HeldResource innermost) {
        holds = innermost;
    }

    /** Lists a permit that is no part of {@link #held}, so that a finding can name its holder. */
    public void noteTaken(HeldResource permit) {
        taken = permit.within(taken);
    }

    /** Returns the last of those. Another thread may get an earlier one. */
    public @Nullable HeldResource taken() {
        return taken;
    }

    /** Whether this code, or code that spawned it, holds {@code resource}. */
    public boolean holds(Object resource) {
        return HeldResource.includes(holds, resource);
    }

    public void noteEscaped(Throwable failure) {
        Stream<Throwable> earlier = escaped == null ? Stream.empty() : escaped.stream();
        escaped = Stream.concat(Stream.of(failure), earlier).limit(16).toList();
    }

    public void forgetEscaped() {
        escaped = null;
    }

    /** Whether {@code thrown} is a failure even when a cancelled node throws it. */
    public boolean outranksCancellation(Throwable thrown) {
        if (thrown instanceof Error) {
            return true;
        }
        List<Throwable> known = escaped;
        return known != null && Causes.find(thrown,
                cause -> known.contains(cause) || Stream.of(cause.getSuppressed()).anyMatch(known::contains)) != null;
    }
}
