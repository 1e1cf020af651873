package dev.coppice.spi;

import dev.coppice.CancelCause;
import dev.coppice.DeadlineExceededException;
import dev.coppice.RootScope;
import dev.coppice.TaskCancelledException;
import dev.coppice.TaskRuntimeBuilder;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The cancellation of a {@link Caller}. Two are equal if they come from the same event. The methods that speak of
 * noticing or of the grace are for the caller's own thread, while it is in the cancelled task or scope.
 */
public interface Cancellation {

    /** Why it happened. */
    CancelCause cause();

    /** The root scope that it began at; null if it began at a task or an ordinary scope. */
    @Nullable RootScope root();

    /** Whether a {@linkplain RootScope#clientTimeout client's timeout} ran out, before the service's own would have. */
    boolean isClientTimeout();

    /** Returns true if the service's own deadline is the cause, which shows that the work was slow. */
    default boolean isOwnTimeout() {
        return cause() == CancelCause.DEADLINE && !isClientTimeout();
    }

    /** What the caller's task or scope will throw if its own timeout is the cause; null if it is not. */
    @Nullable DeadlineExceededException asTimeout();

    /** What to throw for it. This counts as {@linkplain #notice noticing}. */
    TaskCancelledException asException();

    /** Says that the caller's code is being told, which starts its {@linkplain TaskRuntimeBuilder#grace grace}. */
    void notice();

    /**
     * Says that it has made a call fail. That counts as noticing, and clears an interrupt flag that the call's library
     * has put back.
     *
     * @param call a value that equals that of a repeat of the call, or null if a repeat cannot be recognised
     */
    void noteCut(@Nullable Object call);

    /** Returns true if it has cut an equal call. A repeat is a retry, not cleanup, and should fail at once. */
    boolean hasCut(Object call);

    /** Whether the caller's code has been told, by a throw, an answer or an interrupt. */
    boolean isNoticed();

    /**
     * Returns true if it has stopped anything, in any task: some code has been told, or a call has been cancelled. If
     * not, work that has returned is whole, though late. Any thread may ask.
     */
    boolean hasStoppedWork();

    /** The runtime's grace. */
    Duration grace();

    /** How much of its grace the caller has used. For code that has not noticed, asking this starts the clock. */
    Duration graceUsed();

    /** Returns what is left of the grace, or zero. */
    default Duration graceLeft() {
        Duration left = grace().minus(graceUsed());
        return left.isNegative() ? Duration.ZERO : left;
    }

    /** Returns true if {@code thrown}, or a cause of it, reports this cut of an all-or-nothing root. */
    boolean isReportedBy(Throwable thrown);

    /** Whether {@code thrown} is a failure in its own right: an {@link Error}, or what a shield threw. */
    boolean isOutrankedBy(Throwable thrown);
}
