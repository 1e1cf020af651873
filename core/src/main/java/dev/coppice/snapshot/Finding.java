package dev.coppice.snapshot;

import org.jspecify.annotations.Nullable;

/**
 * Something that is wrong.
 *
 * @param type what sort of trouble it is
 * @param subject the task, limit, pool, channel or service that it concerns
 * @param evidence what was seen
 * @param remedy what to do about it
 * @param causedBy the finding that this is a consequence of, if one is known
 */
public record Finding(Type type, String subject, String evidence, String remedy, @Nullable Id causedBy) {

    /** Makes a finding that is the consequence of no other. */
    public Finding(Type type, String subject, String evidence, String remedy) {
        this(type, subject, evidence, remedy, null);
    }

    /** Returns what stays the same while its evidence changes. */
    public Id id() {
        return new Id(type, subject);
    }

    /** Returns this as a consequence of {@code cause}, or of none. */
    public Finding withCause(@Nullable Id cause) {
        return new Finding(type, subject, evidence, remedy, cause);
    }

    /** What tells one finding from another. */
    public record Id(Type type, String subject) {}

    /** The sorts of trouble. Later releases may add more. */
    public enum Type {
        /** One run holds a worker, or recently did. */
        STALLED_WORKER,
        /** The whole process was paused. */
        PROCESS_PAUSE,
        /** A pool refuses jobs, or its queue stays at least half full. */
        SATURATED_POOL,
        /** A limit refuses calls, or its queue stays at least half full. */
        SATURATED_LIMIT,
        /** Tasks or requests are being refused at admission. */
        SATURATED_ADMISSION,
        /** A named channel stays full. */
        FULL_CHANNEL,
        /** A task goes on long after it was cancelled. */
        IGNORED_CANCELLATION,
        /** Tasks that were left behind are still running. */
        ABANDONED_TASKS,
        /** The number of live tasks only grows. */
        TASK_GROWTH,
        /** A supervised service has failed for good. */
        SERVICE_OUT_OF_RESTARTS,
        /** A task waits for a database connection while it, or an ancestor, holds one. */
        NESTED_CONNECTION_WAIT,
        /** A gate is overloaded, or recently was: more work arrives than it can serve, so its queue stays long. */
        OVERLOADED_GATE,
        /** A listener has kept its consumer from polling for so long that its group will soon give up on it. */
        SLOW_CONSUMER,
        /** A route, a listener or a job runs into deadlines. */
        TIMEOUTS,
        /** Work runs out of time because it waits at a gate. */
        DEADLINES_AT_GATE,
        /** A gate turns work away because of overload. */
        SHEDDING,
        /** A circuit breaker refuses calls. */
        OPEN_CIRCUIT_BREAKER,
        /** The jobs of a bounded {@code @Async} executor wait for jobs that are queued behind them. */
        NESTED_ASYNC_WAIT,
        /** A {@code fixedDelay} job is overdue, because another job has the scheduler's thread. */
        STARVED_SCHEDULE,
        /** A shield has written in a transaction that ends outside it, and that a cancellation would roll back. */
        SHIELD_IN_TRANSACTION,
        /** This replica cannot renew its shares of the fleet's limits. */
        FLEET_UNREACHABLE,
        /** A request was cut after it had done something that cannot be undone, and may be half done. */
        CUT_AFTER_EFFECT,
        /** Redis keeps losing the key of a shared limit, as a full cache does. */
        FLEET_KEY_EVICTED,
        /** Code repeats a large part of its calls to a host, which fails them. */
        RETRY_STORM,
        /** A host fails the calls of some routes, listeners or jobs. */
        FAILING_DEPENDENCY,
        /** The holders of a gate's permits wait much longer than usual for a host or a database. */
        SLOW_DEPENDENCY
    }
}
