package dev.coppice.internal.tree;

import dev.coppice.CancelCause;
import dev.coppice.DeadlineExceededException;
import dev.coppice.RootScope;
import dev.coppice.TaskCancelledException;
import dev.coppice.internal.thread.Cleanup;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.thread.Work;
import dev.coppice.spi.Cancellation;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The {@link Cancellation}: a mark, as one node sees it. */
record NodeCancellation(Node node, Mark mark) implements Cancellation {

    @Override
    public CancelCause cause() {
        return mark.cause();
    }

    @Override
    public @Nullable RootScope root() {
        return mark.origin().handle();
    }

    @Override
    public boolean isClientTimeout() {
        return cause() == CancelCause.DEADLINE && mark.origin().handle() instanceof RootHandle root && root.isHurried();
    }

    @Override
    public @Nullable DeadlineExceededException asTimeout() {
        return mark.isTimeoutOf(node) ? node.deadlineExceeded(mark) : null;
    }

    @Override
    public TaskCancelledException asException() {
        notice();
        return node.cancellation(mark);
    }

    @Override
    public void notice() {
        ThreadState.current().tell(false);
    }

    @Override
    public void noteCut(@Nullable Object call) {
        ThreadState thread = cancelledThread();
        thread.tell(true);
        if (call != null) {
            thread.askCleanup(cleanup -> {
                cleanup.noteCut(call);
                return true;
            });
        }
    }

    @Override
    public boolean hasCut(Object call) {
        return cancelledThread().askCleanup(cleanup -> cleanup.hasCut(call));
    }

    @Override
    public boolean isNoticed() {
        return cancelledThread().askCleanup(Cleanup::isNoticed);
    }

    @Override
    public boolean hasStoppedWork() {
        return mark.hasStoppedWork();
    }

    @Override
    public Duration grace() {
        return Duration.ofNanos(node.forest.times.grace());
    }

    @Override
    public Duration graceUsed() {
        return Duration.ofNanos(cancelledThread().askCleanup(Cleanup::age));
    }

    private ThreadState cancelledThread() {
        ThreadState thread = ThreadState.current();
        if (thread.work() instanceof Work work && work.isCancelled()) {
            return thread;
        }
        throw new IllegalStateException("This thread is not in " + node.path() + ", and has no grace.");
    }

    @Override
    public boolean isReportedBy(Throwable thrown) {
        return mark.isReportedBy(thrown);
    }

    @Override
    public boolean isOutrankedBy(Throwable thrown) {
        return ThreadState.current().outranksCancellation(thrown);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof NodeCancellation that && mark.equals(that.mark);
    }

    @Override
    public int hashCode() {
        return mark.hashCode();
    }
}
