package dev.coppice.snapshot;

import java.util.List;
import java.util.Map;

/**
 * A runtime at one moment.
 *
 * @param state where it is in its life
 * @param findings what is wrong, each cause before its consequences; empty for a healthy service
 * @param saturation demand over capacity at the tightest gate, as a moving average; above 1, work is waiting or is
 *     refused
 * @param scheduler the workers and their queues
 * @param tasks the tasks, live and ended
 * @param blocking the blocking pool
 * @param compute the compute pool
 * @param limits the limits, by name
 * @param channels the named channels, by name
 * @param stalls the last 20 stalls and any older ones that go on, newest first
 * @param gates the pools, the limits and the admission bounds, with their waits and holds
 * @param roots the root scopes, such as requests, by kind
 * @param profiles where the time of each kind and name of root went, with most recent time first
 */
public record RuntimeSnapshot(
        State state,
        List<Finding> findings,
        double saturation,
        SchedulerSnapshot scheduler,
        TaskCounts tasks,
        PoolSnapshot blocking,
        PoolSnapshot compute,
        Map<String, LimitSnapshot> limits,
        Map<String, ChannelSnapshot> channels,
        List<StallSnapshot> stalls,
        List<GateSnapshot> gates,
        Map<String, RootCounts> roots,
        List<RootProfile> profiles) {

    /** Where a runtime is in its life. Later releases may add more. */
    public enum State {
        /** Shutdown has not begun. */
        RUNNING,
        /** Work is being given time to finish. */
        DRAINING,
        /** What was left has been cancelled, and is cleaning up. */
        CANCELLING,
        /** Shutdown is over. */
        TERMINATED
    }
}
