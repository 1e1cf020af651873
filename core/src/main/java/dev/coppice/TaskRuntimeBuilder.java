package dev.coppice;

import java.time.Duration;
import java.util.function.Predicate;

/**
 * Describes a {@link TaskRuntime}. Each setting has a twin among the {@code coppice.*} properties, and a value out of
 * range throws an {@link IllegalArgumentException} that names that property.
 */
public interface TaskRuntimeBuilder {

    /** What carries the tasks. The default is {@link SchedulerType#AUTO}. */
    TaskRuntimeBuilder scheduler(SchedulerType type);

    /**
     * The workers of the {@code coppice} scheduler, from 1 to 1,024. The default is one for each processor, and at
     * least two. With one worker, tasks on virtual threads never run in parallel, and a stall gets no spare. The
     * {@code jdk} scheduler ignores this.
     */
    TaskRuntimeBuilder workers(int workers);

    /** How long one run may hold a worker before it counts as a stall, from 10 ms to an hour. The default is 100 ms. */
    TaskRuntimeBuilder stallThreshold(Duration threshold);

    /** How many spare workers may stand in for stalled ones, from 0 to 256. The default is 16. */
    TaskRuntimeBuilder maxSpares(int spares);

    /**
     * How many tasks may be live, from 1 to 100 million. Roots are refused at 90% of it. The default is 50,000, or one
     * for each 10 KB of a heap that is smaller than 500 MB.
     */
    TaskRuntimeBuilder maxLiveTasks(int tasks);

    /**
     * How long cancelled code may clean up, from when it notices, up to an hour. Meanwhile its SQL and HTTP calls still
     * go out. The default is 500 ms.
     */
    TaskRuntimeBuilder grace(Duration grace);

    /**
     * How long cancelled code may go on with a clear interrupt flag before it is interrupted again, up to an hour. With
     * zero it never is. The default is 5 seconds.
     */
    TaskRuntimeBuilder interruptAgainAfter(Duration time);

    /**
     * How long work that is unsafe to cut may go on after its cancellation or deadline, up to an hour. Then it is
     * interrupted wherever it is. The default is 30 seconds.
     */
    TaskRuntimeBuilder overrun(Duration time);

    /** The blocking pool: 1 to 10,000 threads, and 0 to a million queued jobs. The default is 64, 1,000 and refuse. */
    TaskRuntimeBuilder blockingPool(int maxThreads, int queueCapacity, WhenFull whenFull);

    /** The compute pool, with the same ranges. The default is a thread for each processor, 1,000 and refuse. */
    TaskRuntimeBuilder computePool(int threads, int queueCapacity, WhenFull whenFull);

    /** Adds a {@link Limit} with 1 to a million permits, at most 1,000 waiters, and waits of at most 5 seconds. */
    TaskRuntimeBuilder limit(String name, int permits);

    /** Adds a {@link Limit} with 1 to a million permits, 0 to a million waiters, and a wait of up to an hour. */
    TaskRuntimeBuilder limit(String name, int permits, int maxWaiters, Duration maxWait);

    /** Adds a {@link Limit} that finds its permits from latency: at most 1,000, and otherwise with those defaults. */
    TaskRuntimeBuilder adaptiveLimit(String name);

    /** Adds a {@link Limit} that finds its permits from latency, up to {@code maxPermits}, with the same ranges. */
    TaskRuntimeBuilder adaptiveLimit(String name, int maxPermits, int maxWaiters, Duration maxWait);

    /**
     * Adds a test for the exceptions by which a downstream says that it is overloaded, such as those for HTTP's 429 and
     * 503. An adaptive limit asks it about what a call has thrown, and about each cause, and then sends fewer calls.
     */
    TaskRuntimeBuilder overloadSignal(Predicate<Throwable> signal);

    /** Adds something that carries context from a spawner to its task. Several are restored in the order added. */
    TaskRuntimeBuilder contextPropagator(ContextPropagator propagator);

    /**
     * Starts the runtime.
     *
     * @throws IllegalStateException if {@link SchedulerType#COPPICE} was asked for and {@code java.lang} is not open
     */
    TaskRuntime build();
}
