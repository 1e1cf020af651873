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

/** The {@link Cancellation}: a reason, as one node sees it. */
record NodeCancellation(Node node, CancelReason reason) implements Cancellation {

    @Override
    public CancelCause cause() {
        return reason.cause();
    }

    @Override
    public @Nullable RootScope root() {
        return reason.origin().rootScope();
    }

    @Override
    public boolean isClientTimeout() {
        return cause() == CancelCause.DEADLINE
                && reason.origin().rootScope() instanceof ScopeRoot root && root.hasClientsDeadline();
    }

    @Override
    public @Nullable DeadlineExceededException asTimeout() {
        return reason.isTimeoutOf(node) ? reason.asTimeout() : null;
    }

    @Override
    public TaskCancelledException asException() {
        notice();
        return reason.exceptionFor(node);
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
        return reason.hasStoppedWork();
    }

    @Override
    public Duration grace() {
        return Duration.ofNanos(node.context.cancellations().times().grace());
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
        return reason.isReportedBy(thrown);
    }

    @Override
    public boolean isOutrankedBy(Throwable thrown) {
        return ThreadState.current().outranksCancellation(thrown);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof NodeCancellation that && reason.equals(that.reason);
    }

    @Override
    public int hashCode() {
        return reason.hashCode();
    }
}
