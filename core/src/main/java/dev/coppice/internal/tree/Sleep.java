package dev.coppice.internal.tree;

import dev.coppice.internal.timer.Timers;
import org.jspecify.annotations.Nullable;

/** A wait for nothing but time. */
public final class Sleep extends Wait {

    private Sleep(Strand strand) {
        super(strand);
    }

    /** Sleeps on {@code clock}, or on the clock of the caller's tree. */
    public static void sleep(long nanos, @Nullable Timers clock) {
        Strand strand = Strand.current();
        strand.checkpoint();
        if (nanos > 0 && new Sleep(strand).await(nanos, clock) == End.CANCELLED) {
            throw strand.cancellation();
        }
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
