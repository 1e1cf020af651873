package dev.coppice.internal.thread;

import java.util.concurrent.locks.LockSupport;

/** A wait that cancellation does not end: for a scope's children, or for a hook that is running. */
public abstract class UncancellableWait extends Wait {

    protected UncancellableWait(ThreadState thread) {
        super(thread);
    }

    @Override
    final boolean isCancellable() {
        return false;
    }

    @Override
    public final boolean mayHideEffects() {
        return false;
    }

    /** Parks until ready. Somebody else's interrupt cancels the innermost node, and is restored afterwards. */
    public final void awaitToTheEnd() {
        thread.holdInterrupts();
        Activity outer = thread.announce(this);
        boolean interrupted = false;
        while (!isReady()) {
            Work work = thread.work;
            if ((interrupted || thread.interruptOwed) && work != null && !work.isCancelled()) {
                work.cancelForInterrupt();
                continue;
            }
            LockSupport.park(this);
            interrupted |= Thread.interrupted();
            thread.endTurn();
        }
        thread.announce(outer);
        if (interrupted) {
            thread.javaThread().interrupt(); // Whoever masked interrupts first knows whose it is.
        }
        thread.allowInterrupts();
    }
}
