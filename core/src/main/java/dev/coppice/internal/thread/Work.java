package dev.coppice.internal.thread;

import dev.coppice.TaskCancelledException;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.util.Nanos;
import java.util.List;

/** What a thread is running, as far as its waits and interrupts need to know. Each node of a tree is one. */
public abstract class Work {

    public abstract boolean isCancelled();

    /** Returns true if this is cancelled, and nothing holds that off. It may take a stack trace. */
    public abstract boolean mustStop();

    /** Returns the effects of the root that this is part of. */
    public abstract Effects effects();

    /** Nanoseconds until the nearest deadline, or {@link Nanos#FOREVER}. */
    public abstract long remaining();

    /** Where this is in its tree, for a message. */
    public abstract String path();

    /** What to throw, once this is cancelled. */
    public abstract TaskCancelledException cancellation();

    /** Its thread, which is the caller's, has waited for long at a gate. */
    public abstract void noteLongWait(String kind, String gate, long nanos);

    /** Cancels this, because somebody else has interrupted its thread. */
    protected abstract void cancelForInterrupt();

    /** The cleanup of this work, which is cancelled. The caller holds the thread's interrupt lock. */
    protected abstract Cleanup cleanup();

    /** Whether this work has a cleanup of its own which {@linkplain Cleanup#explainsFlag explains} a set flag. */
    protected abstract boolean explainsFlag();

    /** Returns true if this, which is cancelled, is now to be interrupted wherever it is. */
    protected abstract boolean isForced();

    /** Returns true if this, which is cancelled, may be interrupted in a safe wait with that stack. */
    protected abstract boolean acceptsInterrupt(List<StackTraceElement> stack, boolean noticed);

    /** The code has been told that this is cancelled. */
    protected abstract void onNoticed();

    /** Starts the hooks of this, which is cancelled, that have not run. */
    protected abstract void fireHooks();

    protected abstract InterruptPoller poller();

    protected abstract Timers clock();

    /** The thread has used up its cooperative budget. */
    protected abstract void countForcedYield();

    /** The thread keeps coming back to its carrier, and work from outside must get a turn. */
    protected abstract void admitOutsideWork();
}
