package dev.coppice;

import dev.coppice.channel.Channel;
import dev.coppice.channel.Overflow;
import dev.coppice.internal.EngineBuilder;
import dev.coppice.snapshot.RuntimeSnapshot;
import dev.coppice.spi.Extensions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * Owns task trees, and the workers, pools, timers and limits that they run on. Pass it around or inject it: there is no
 * global runtime, and several can share a JVM. Thread-safe.
 *
 * {@snippet :
 * Page page = runtime.scope("product-page", Duration.ofMillis(300), scope -> {
 *     Task<Price> price = scope.spawn("price", () -> pricing.quote(id));
 *     Task<Stock> stock = scope.spawn("stock", () -> inventory.stock(id));
 *     return new Page(price.join(), stock.join());
 * });
 * }
 */
public interface TaskRuntime extends AutoCloseable {

    /** Starts describing a runtime. In Spring Boot, inject the bean instead. */
    static TaskRuntimeBuilder builder() {
        return new EngineBuilder();
    }

    /**
     * Runs {@code body} on this thread, and returns its result once all the tasks that it spawned have ended. Inside a
     * tree the scope is a child of the caller; otherwise it is a root. The first failure, of the body or of a required
     * task, cancels the rest and is thrown: itself, or in a {@link TaskFailedException} if it is a task's and checked.
     *
     * <p><b>Cancellation.</b> Cancelling the caller cancels the scope, which throws {@link TaskCancelledException} once
     * its tasks have ended. The result still wins if the body returned and no required task was cut short.
     *
     * @throws OverloadedException for a root, if shutdown is past its drain
     */
    <T extends @Nullable Object, X extends Throwable> T scope(String name, CheckedFunction<Scope, T, X> body) throws X;

    /**
     * Like {@link #scope(String, CheckedFunction)}, with a deadline that everything beneath inherits. With a timeout of
     * zero or less, the body does not run.
     *
     * <p><b>Cancellation.</b> As for the form without a timeout.
     *
     * @throws DeadlineExceededException if the timeout cut the body or a required task short
     */
    <T extends @Nullable Object, X extends Throwable> T scope(
            String name, Duration timeout, CheckedFunction<Scope, T, X> body) throws X;

    /** {@link #scope(String, CheckedFunction)} for a body that returns nothing. */
    default <X extends Throwable> void runScope(String name, CheckedConsumer<Scope, X> body) throws X {
        runScope(name, Duration.ofNanos(Long.MAX_VALUE), body);
    }

    /** {@link #scope(String, Duration, CheckedFunction)} for a body that returns nothing. */
    default <X extends Throwable> void runScope(String name, Duration timeout, CheckedConsumer<Scope, X> body)
            throws X {
        this.<@Nullable Void, X>scope(name, timeout, scope -> {
            body.accept(scope);
            return null;
        });
    }

    /**
     * Describes work that enters on the calling thread, from a consumer or a protocol that the starter does not cover.
     *
     * @param kind a fixed word such as {@code message}, which becomes a meter's tag; beyond the first 50 kinds, all
     *     are counted as {@code other}
     * @param name what the work is, such as a queue or a route, without ids or user input
     * @throws IllegalArgumentException if the kind is blank
     */
    RootScope rootScope(String kind, String name);

    /**
     * Runs {@code body} on a new virtual thread, as a root that the runtime owns. It outlives the caller, and inherits
     * neither its deadline nor its cancellation. A failure that nobody joins within a second is logged.
     *
     * @throws OverloadedException if there are too many live tasks, or shutdown is past its drain
     */
    default <T extends @Nullable Object> Task<T> spawnRoot(String name, Callable<T> body) {
        return root(name).spawn(body);
    }

    /** {@link #spawnRoot(String, Callable)} for a body that returns nothing. */
    default Task<@Nullable Void> spawnRoot(String name, Action<? extends Exception> body) {
        return root(name).spawn(body);
    }

    /** Describes a {@linkplain #spawnRoot(String, Callable) root task} that needs options or a pool. */
    TaskBuilder root(String name);

    /**
     * Finds a configured limit. Case, dashes and underscores in the name do not matter.
     *
     * @throws IllegalArgumentException if there is none; the message lists those that there are
     */
    Limit limit(String name);

    /** Describes a fan-out under {@code limit} that needs options or an error callback. */
    Batch batch(Limit limit);

    /**
     * Applies {@code function} to the items concurrently under {@code limit}, and returns the results in order.
     *
     * <p><b>Cancellation</b> and failure are those of {@link Batch#map}.
     */
    default <A extends @Nullable Object, T extends @Nullable Object> List<T> map(
            Limit limit, Iterable<A> items, CheckedFunction<? super A, ? extends T, ? extends Exception> function) {
        return batch(limit).<A, T>map(items, function);
    }

    /**
     * Runs {@code action} on the items concurrently under {@code limit}, and keeps nothing.
     *
     * <p><b>Cancellation</b> and failure are those of {@link Batch#map}.
     */
    default <A extends @Nullable Object> void forEach(
            Limit limit, Iterable<A> items, CheckedConsumer<? super A, ? extends Exception> action) {
        batch(limit).forEach(items, action);
    }

    /**
     * Runs all contenders at once, and returns the first success after the others have been cancelled and have ended.
     * If all fail it throws the first failure, with the others suppressed.
     *
     * <p><b>Cancellation.</b> As for a {@linkplain #scope(String, CheckedFunction) scope}.
     *
     * @throws IllegalArgumentException if there is no contender
     */
    <T extends @Nullable Object> T race(String name, List<? extends Callable<T>> contenders);

    /**
     * Runs {@code call}, and runs it again beside the earlier attempts each time that {@code delay} passes without a
     * success or an attempt fails, up to {@code maxAttempts} in all. It ends as {@link #race} does. The call must be
     * safe to repeat. With load shedding, the calls of later attempts come out of their host's retry budget.
     *
     * <p><b>Cancellation.</b> As for a {@linkplain #scope(String, CheckedFunction) scope}.
     *
     * @throws IllegalArgumentException if {@code maxAttempts} is less than 1
     */
    <T extends @Nullable Object> T hedge(String name, Duration delay, int maxAttempts, Callable<T> call);

    /** Makes an interval on this runtime's clock that skips missed ticks and has no jitter. */
    default Interval interval(Duration period) {
        return interval(period, Interval.MissedTicks.SKIP, Duration.ZERO);
    }

    /**
     * Makes an interval on this runtime's clock. Each tick is late by a random part of {@code jitter}, which keeps
     * replicas out of step and does not move the grid.
     *
     * @throws IllegalArgumentException unless the period is positive and the jitter between zero and the period
     */
    Interval interval(Duration period, Interval.MissedTicks missedTicks, Duration jitter);

    /**
     * Makes a channel that shows at the endpoint and in the meters, until it has ended and is either empty or
     * replaced by another of the same name.
     *
     * @throws IllegalArgumentException if an open channel has that name, or as {@link Channel#bounded(int, Overflow)}
     */
    <T> Channel<T> channel(String name, int capacity, Overflow overflow);

    /** {@link #supervise(String, RestartPolicy, CheckedConsumer)} with {@link RestartPolicy#DEFAULT}. */
    default Task<@Nullable Void> supervise(String name, CheckedConsumer<CancellationToken, ? extends Exception> loop) {
        return supervise(name, RestartPolicy.DEFAULT, loop);
    }

    /**
     * Runs {@code loop} as a root task, and runs it again after a back-off whenever it throws an exception. The service
     * ends when the loop returns, and fails when it is out of restarts or throws an {@link Error}.
     *
     * <p>Each run gets a token that is cancelled when the drain asks the service to finish. Services are asked one at a
     * time, last started first. An exception after that is taken for the loop's way of finishing.
     */
    Task<@Nullable Void> supervise(
            String name, RestartPolicy policy, CheckedConsumer<CancellationToken, ? extends Exception> loop);

    /** The token that is cancelled when the drain starts. Streams and long polls should watch it. */
    CancellationToken shutdownToken();

    /**
     * Makes an executor whose jobs are root tasks on virtual threads. Shutting it down affects only its own jobs. Its
     * {@code shutdownNow} and its futures' {@code cancel(true)} cancel a job's whole tree.
     */
    ExecutorService newExecutor();

    /** Like {@link #newExecutor}, on the runtime's one blocking pool. */
    ExecutorService newBlockingExecutor();

    /** Like {@link #newExecutor}, on the runtime's one compute pool. */
    ExecutorService newComputeExecutor();

    /** What the runtime is doing now, and what is wrong with it. It takes a safepoint: not for every request. */
    RuntimeSnapshot snapshot();

    /** Returns where integrations plug in. A decorator of this interface passes the call on. */
    Extensions extensions();

    /**
     * Shuts down within {@code budget}: lets work drain, cancels what is left when a fifth of the budget remains, and
     * reports what would not stop. It returns early when nothing is left. Later calls return the same report.
     *
     * <p><b>Cancellation.</b> The wait cannot be cancelled; an interrupt is kept for afterwards.
     *
     * @throws IllegalStateException if the caller is inside one of this runtime's trees, and would wait for itself
     */
    ShutdownReport shutdown(Duration budget);

    /** {@linkplain #shutdown Shuts down} with a budget of 25 seconds. */
    @Override
    void close();
}
