package dev.coppice.internal.thread;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The handshake by which a cancellation interrupts one thread. {@link ThreadState} extends it, so that a task allocates
 * one object for both.
 *
 * <ol>
 *   <li>An interrupt is sent only under the {@link #interruptLock}, and only if the thread's innermost node is
 *       cancelled at that moment. Unless it is forced, it goes only to one of the {@link SafeWaits}, and counts as
 *       consumed.
 *   <li>The thread masks interrupts, and clears an interrupt of ours, before it leaves a cancelled node or enters code
 *       that must not be interrupted. So an interrupt never outlives the node that it was meant for.
 *   <li>A canceller sets the reason, and then reads {@link #work}, {@link #activity} and the interrupt lock. The thread
 *       writes one of those, and then reads the reason. If the canceller leaves the interrupt to the thread, the thread
 *       knows.
 *   <li>Whether a cancelled node is still owed an interrupt is for its {@link Cleanup} to say.
 * </ol>
 */
public abstract sealed class InterruptHandshake permits ThreadState {

    private static final int FREE = 0;
    private static final int MASKED = 1;
    private static final int DELIVERING = 2;
    private static final AtomicIntegerFieldUpdater<InterruptHandshake> INTERRUPT_LOCK =
            AtomicIntegerFieldUpdater.newUpdater(InterruptHandshake.class, "interruptLock");

    final Thread thread = Thread.currentThread();

    // Written by the thread, and read by anybody.
    volatile @Nullable Work work;
    volatile @Nullable Activity activity;

    // Guarded by the interrupt lock.
    private volatile int interruptLock;
    /** Whom our last forced interrupt was for, until the thread next masks interrupts. */
    private @Nullable Cleanup sentFor;

    // This thread only.
    /** Whether somebody else's interrupt is being held back. */
    boolean interruptOwed;
    private short maskDepth;

    InterruptHandshake() {}

    /** Lets the thread know that its innermost node has been cancelled. It does not block. */
    public final void wake(InterruptPoller poller) {
        if (activity instanceof Wait) {
            LockSupport.unpark(thread);
        } else if (Thread.currentThread() == thread) {
            interruptIfCancelled();
        } else if (interruptLock != MASKED) {
            poller.lookNow(this);
        } else {
            poller.watch(this);
        }
    }

    /** May block when another thread calls it, because an interrupt closes the channel that its target is in. */
    public final void interruptIfCancelled() {
        deliver(false, 0);
    }

    /** Wakes the thread once more, and owes it an interrupt if its flag has been clear for {@code quietFor}. */
    public final void chase(long quietFor) {
        deliver(true, quietFor);
    }

    private void deliver(boolean mayRepeat, long quietFor) {
        if (!(work instanceof Work before && before.isCancelled())) {
            return;
        }
        if (activity instanceof Wait && Thread.currentThread() != thread) {
            LockSupport.unpark(thread);
        } else if (lockInterrupts(DELIVERING)) {
            try {
                if (work instanceof Work current && current.isCancelled()) {
                    interruptIfDue(current, mayRepeat, quietFor);
                }
            } finally {
                interruptLock = FREE;
            }
        }
        if (!before.isForced()) {
            before.poller().watch(this);
        }
    }

    private void interruptIfDue(Work current, boolean mayRepeat, long quietFor) {
        Cleanup cleanup = current.cleanup();
        boolean flag = thread.isInterrupted();
        boolean again = mayRepeat && cleanup.repeatsAfter(quietFor, flag);
        if (flag) {
            return;
        }
        boolean own = Thread.currentThread() == thread;
        if (current.isForced() || (own && cleanup.isFlagDue() && current.mustStop())) {
            if (again || (sentFor == null && cleanup.isInterruptDue())) {
                sentFor = cleanup;
                current.onNoticed();
                thread.interrupt();
            }
        } else if (!own && current.poller().safeWaits.holdsNow(thread, current, cleanup)) {
            current.onNoticed(); // First, since the code may ask about it as soon as it wakes.
            thread.interrupt();
            sentFor = null;
            cleanup.consume();
        }
    }

    /** Waits out another delivery, and returns false if the thread has masked interrupts. */
    private boolean lockInterrupts(int state) {
        while (!INTERRUPT_LOCK.compareAndSet(this, FREE, state)) {
            if (interruptLock == MASKED) {
                return false;
            }
            Thread.yield();
        }
        return true;
    }

    /** Clears the interrupt flag, and sends no interrupt until the matching {@link #allowInterrupts}. */
    public final void holdInterrupts() {
        if (maskDepth++ == 0) {
            lockInterrupts(MASKED);
            boolean flag = Thread.interrupted();
            if (sentFor == null) {
                interruptOwed |= flag;
            } else if (!flag) {
                sentFor.consume();
            }
            sentFor = null;
        }
    }

    final void oweForeignInterrupt() {
        interruptOwed = true;
        if (work instanceof Work current && current.isCancelled()) {
            current.cleanup().noteForeign();
        }
    }

    /** Restores somebody else's interrupt, and interrupts the thread if its node is owed that. */
    public final void allowInterrupts() {
        if (--maskDepth == 0) {
            if (Thread.interrupted()) {
                oweForeignInterrupt(); // None of ours is sent while they are masked.
            }
            if (interruptOwed) {
                interruptOwed = false;
                thread.interrupt();
            }
            interruptLock = FREE;
            interruptIfCancelled();
        }
    }
}
