package dev.coppice.internal.thread;

import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.util.CancelPoint;
import org.jspecify.annotations.Nullable;

/** A wait for nothing but time. */
public final class Sleep extends Wait {

    private Sleep(ThreadState thread) {
        super(thread);
    }

    /** Sleeps on {@code clock}, or on the clock of the caller's tree. */
    public static void sleep(long nanos, @Nullable Timers clock) {
        ThreadState thread = ThreadState.current();
        CancelPoint point = thread.beginWait(CancelPoint.Kind.SLEEP, null);
        if (nanos > 0 && new Sleep(thread).await(nanos, clock) == End.CANCELLED) {
            throw thread.cancellation();
        }
        point.after();
    }

    @Override
    protected boolean isReady() {
        return false;
    }

    @Override
    public String kind() {
        return "sleep";
    }
}
