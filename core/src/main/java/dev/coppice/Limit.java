package dev.coppice;

import dev.coppice.internal.util.Bodies;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A named, fair semaphore that bounds how many calls of one kind run at once in this instance of the service. Its
 * waiters are served in order, and both their number and their wait are bounded.
 */
public interface Limit {

    /** The name that the limit was configured with. */
    String name();

    /**
     * Takes a permit, runs {@code body} on this thread, and returns the permit when the body has ended.
     *
     * <p><b>Cancellation.</b> A caller that is cancelled, or reaches its deadline, before it has a permit gets
     * {@link TaskCancelledException}, takes nothing with it, and the body does not run.
     *
     * @throws OverloadedException if there are too many waiters, the wait is too long, or the caller would have to wait
     *     although it or an ancestor already holds a permit of this limit
     */
    <T extends @Nullable Object, X extends Throwable> T call(Body<T, X> body) throws X;

    /**
     * Like {@link #call(Body)}, with a timeout for the body that starts once it has its permit. With a retry, each
     * attempt gets the whole timeout, and running into it counts against a circuit breaker.
     *
     * <p><b>Cancellation.</b> As for {@link #call(Body)}.
     *
     * @throws DeadlineExceededException if {@code timeout} cut the body short
     */
    <T extends @Nullable Object, X extends Throwable> T call(Duration timeout, Body<T, X> body) throws X;

    /** {@link #call(Body)} for a body that returns nothing. */
    default <X extends Throwable> void run(Action<X> body) throws X {
        this.<@Nullable Void, X>call(Bodies.of(body));
    }

    /** How many calls may run at once. */
    int permits();

    /** How many permits are taken. After a shrink, that can be more than {@link #permits} for a while. */
    int inUse();

    /** How many callers wait for a permit. */
    int waiting();

    /**
     * Changes the number of permits, and returns at once. Shrinking takes effect as permits come back.
     *
     * @throws IllegalArgumentException unless {@code permits} is between 1 and 1,000,000
     */
    void resize(int permits);
}
