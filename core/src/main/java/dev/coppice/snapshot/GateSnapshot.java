package dev.coppice.snapshot;

import java.time.Duration;

/**
 * One place where work waits for something scarce. The mean wait is {@code totalWait} over {@code waits}, and the mean
 * hold is {@code totalHold} over {@code holds}.
 *
 * @param kind what sort of gate it is
 * @param name its name among those of that kind
 * @param capacity how many permits it has
 * @param inUse how many are taken
 * @param waiting how many callers are in its line
 * @param refused the callers that it turned away, at once or after a wait
 * @param withdrawn the callers that left its line because they were cancelled or ran out of time
 * @param waits the permits that it has handed out, with or without a wait, and the waits that ended without one
 * @param totalWait the time that all those waited
 * @param holds the permits that have come back; an estimate above 100,000 a second, when one in 256 is timed
 * @param totalHold the time for which those were held, estimated likewise
 */
public record GateSnapshot(
        Kind kind,
        String name,
        int capacity,
        int inUse,
        int waiting,
        long refused,
        long withdrawn,
        long waits,
        Duration totalWait,
        long holds,
        Duration totalHold) {

    /** The sorts of gate. Later releases may add more. */
    public enum Kind {
        /** A named limit. */
        LIMIT,
        /** The threads of the blocking or the compute pool. */
        POOL,
        /** A bound at a way in, such as that on requests in flight. */
        ADMISSION
    }
}
