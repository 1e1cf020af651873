package dev.coppice.snapshot;

import dev.coppice.Priority;
import java.time.Duration;
import java.util.List;

/**
 * One place where work waits for something scarce. The mean wait is {@code totalWait} over {@code waits}, and the mean
 * hold is {@code totalHold} over {@code holds}.
 *
 * @param kind what sort of gate it is
 * @param name its name among those of that kind
 * @param capacity how many permits it has
 * @param inUse how many are taken
 * @param waiting how many callers are in its queue
 * @param overloaded whether its queue stays long, rather than drain as a burst does
 * @param baseline the unloaded latency that an adaptive limit has measured; of any other gate, the recent mean hold
 * @param queueDelay how long its callers have recently waited, or its queue has not moved; zero while nobody waits
 * @param shedRate how many callers it turned away in the last whole second
 * @param refused the callers that it turned away, at once or after a wait
 * @param refusals the same, by priority and reason; counts of zero are left out
 * @param withdrawn the callers that left its queue because they were cancelled or ran out of time
 * @param waits the permits that it has handed out, with or without a wait, and the waits that ended without one
 * @param totalWait the time that all those waited
 * @param holds the permits that have come back
 * @param totalHold the time for which those were held
 * @param saturation demand over capacity, as a moving average; the callers that it refuses count as demand
 */
public record GateSnapshot(
        Kind kind,
        String name,
        int capacity,
        int inUse,
        int waiting,
        boolean overloaded,
        Duration baseline,
        Duration queueDelay,
        long shedRate,
        long refused,
        List<Refused> refusals,
        long withdrawn,
        long waits,
        Duration totalWait,
        long holds,
        Duration totalHold,
        double saturation) {

    /** Makes one with a saturation of zero. */
    public GateSnapshot(Kind kind, String name, int capacity, int inUse, int waiting, boolean overloaded,
            Duration baseline, Duration queueDelay, long shedRate, long refused, List<Refused> refusals, long withdrawn,
            long waits, Duration totalWait, long holds, Duration totalHold) {
        this(kind, name, capacity, inUse, waiting, overloaded, baseline, queueDelay, shedRate, refused, refusals,
                withdrawn, waits, totalWait, holds, totalHold, 0);
    }

    /** The sorts of gate. Later releases may add more. */
    public enum Kind {
        /** A named limit. */
        LIMIT,
        /** The threads of the blocking or the compute pool. */
        POOL,
        /** A bound at a way in, such as that on requests in flight. */
        ADMISSION,
        /** The connections of a pool. */
        CONNECTIONS,
        /** The processors. Only work that keeps them busy passes it, and only while they are short. */
        CPU,
        /** The automatic limit of a host that no named limit covers. It is listed once it has been needed. */
        HOST,
        /** The automatic limit of a route, for a queue that no other gate explains. The same goes for it. */
        ROUTE,
        /** The heap. Only routes whose requests pile up pass it, and only while those fill it. */
        HEAP
    }

    /** Why a gate turns a caller away. Later releases may add more. */
    public enum Reason {
        /** No permit was free, and its queue had no room or the caller could not wait. */
        FULL,
        /** The caller had waited for as long as it may. */
        TIMEOUT,
        /** The gate was overloaded, and the work was shed at admission, before it began. */
        DOOR,
        /** The gate was overloaded, and the work was shed from its queue. */
        QUEUE,
        /** The caller's deadline was nearer than its work usually takes. */
        DEADLINE
    }

    /** How many callers of one priority were turned away for one reason. */
    public record Refused(Priority priority, Reason reason, long count) {}
}
