package dev.coppice;

import dev.coppice.internal.thread.Token;
import java.time.Duration;

/** Asks work to finish at a point of its own choosing, where {@link Task#cancel} aborts it. Thread-safe. */
public interface CancellationToken {

    /** Makes a token that is not cancelled. */
    static CancellationToken create() {
        return new Token();
    }

    /**
     * Makes a token that is cancelled with this one, or already is. Cancelling the child leaves this one alone, and
     * also lets go of the child: do so when a short-lived child of a long-lived token has served its purpose.
     */
    CancellationToken child();

    /**
     * Cancels this token and its descendants. Later calls do nothing.
     *
     * @throws IllegalStateException on the {@linkplain TaskRuntime#shutdownToken() shutdown token}, which only the
     *     runtime cancels
     */
    void cancel();

    /** Whether this token has been cancelled. */
    boolean isCancelled();

    /**
     * Waits until this token is cancelled.
     *
     * <p><b>Cancellation.</b> Throws {@link TaskCancelledException} if the caller is cancelled first.
     */
    void await();

    /**
     * Waits until this token is cancelled or {@code timeout} has passed, and says whether it is cancelled.
     *
     * <p><b>Cancellation.</b> Throws {@link TaskCancelledException} if the caller is cancelled first.
     */
    boolean await(Duration timeout);

    /**
     * Runs {@code callback} once, on a virtual thread of its own, when this token is cancelled or if it already is.
     * Use it to wake a call that does not watch the token, such as a consumer's {@code poll}. A failure is logged.
     */
    Registration onCancel(Action<? extends Exception> callback);

    /** A registered callback. */
    interface Registration extends AutoCloseable {

        /** Removes the callback. One that has already been started is not waited for. */
        @Override
        void close();
    }
}
