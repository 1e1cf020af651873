package dev.coppice.internal.channel;

import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.thread.Wait;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * A wait for one of several {@link Offer}s. One compare-and-set decides between all of them and giving up, and an item
 * moves only for the winner. That is the whole of cancel safety.
 */
final class Choice extends Wait {

    private static final Object GAVE_UP = new Object();
    private static final AtomicReferenceFieldUpdater<Choice, @Nullable Object> WINNER =
            AtomicReferenceFieldUpdater.newUpdater(Choice.class, Object.class, "winner");

    private final @Nullable String channel;
    private volatile @Nullable Object winner;

    /** Makes a wait on one channel or, with null, a select. */
    Choice(ThreadState thread, @Nullable String channel) {
        super(thread);
        this.channel = channel;
    }

    boolean claim(Offer offer) {
        return WINNER.compareAndSet(this, null, offer);
    }

    /** Waits for a winner, and returns null on a timeout. It throws the caller's cancellation only if nothing won. */
    @Nullable Offer decide(long timeout) {
        End end = isReady() ? End.READY : await(timeout, null);
        if (end == End.READY || !WINNER.compareAndSet(this, null, GAVE_UP)) {
            return (Offer) winner;
        }
        if (end == End.CANCELLED) {
            throw thread.cancellation();
        }
        return null;
    }

    boolean isOwnThread() {
        return thread.javaThread() == Thread.currentThread();
    }

    @Override
    protected boolean isReady() {
        return winner != null;
    }

    @Override
    public String kind() {
        return channel == null ? "select" : "channel";
    }

    @Override
    public @Nullable String subject() {
        return channel;
    }
}
