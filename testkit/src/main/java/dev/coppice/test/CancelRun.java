package dev.coppice.test;

import dev.coppice.Action;

/** One run of a {@link CancelEverywhere} test, which takes it as a parameter. */
public interface CancelRun {

    /**
     * Runs {@code body} on this thread, as a scope that times out at this run's point. If that point is in a request
     * which the body sends, it is the request's deadline that passes.
     *
     * <p>The cancellation is absorbed, also when another exception has it as a cause. Any other failure is thrown.
     *
     * @return true if the body returned normally, which it may do after a late cancellation
     * @throws IllegalStateException inside another attempt
     */
    <X extends Throwable> boolean attempt(Action<X> body) throws X;
}
