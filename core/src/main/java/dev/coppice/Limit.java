package dev.coppice;

import dev.coppice.internal.util.Bodies;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A named semaphore that bounds how many calls of one kind run at once in this instance of the service. Both the number
 * of its waiters and their wait are bounded.
 *
 * <p>A higher {@link Priority} is served first. Within a priority, a tree that has had a permit goes ahead of those
 * that have not, for a while, so that a page of several calls is served whole. Then tenants take turns, and each
 * tenant's callers are served as they came. If the queue is full, whoever would be served last is refused.
 *
 * <p>An {@linkplain TaskRuntimeBuilder#adaptiveLimit(String) adaptive} limit finds its permits from the latency of its
 * calls, and keeps its queue short once that no longer drains.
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
     * @throws OverloadedException if there are too many waiters, the wait is too long, the caller is shed, or it would
     *     have to wait although it or an ancestor already holds a permit of this limit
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

    /** How many calls may run at once. With a share of a fleet's permits, that can be none. */
    int permits();

    /** How many permits are taken. After a shrink, that can be more than {@link #permits} for a while. */
    int inUse();

    /** How many callers wait for a permit. */
    int waiting();

    /**
     * Changes the number of permits, or the ceiling of an adaptive or shared limit, and returns at once. Shrinking
     * takes effect as permits come back.
     *
     * @throws IllegalArgumentException unless {@code permits} is between 1 and 1,000,000
     */
    void resize(int permits);
}
