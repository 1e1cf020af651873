package dev.coppice.snapshot;

import dev.coppice.SchedulerType;
import java.time.Duration;
import java.util.List;

/**
 * What carries the tasks.
 *
 * @param type {@code COPPICE} or {@code JDK}
 * @param reason why that one
 * @param parallelism the workers, not counting spares
 * @param spares the workers that stand in for stalled ones, the JDK's carriers included
 * @param workers each worker or, on the JDK's scheduler, each carrier that is alive
 * @param injectDepth the runs that wait in the shared queue
 * @param schedulingDelay how long the last probe waited in that queue; zero while there is nothing to wait behind
 * @param steals the runs that workers took from each other
 * @param forcedYields how often a task used up its cooperative budget
 * @param timers the deadlines and sleeps that are pending
 * @param stalls how many stalls there have been
 * @param pauses how often the whole process has paused
 */
public record SchedulerSnapshot(
        SchedulerType type,
        String reason,
        int parallelism,
        int spares,
        List<WorkerSnapshot> workers,
        long injectDepth,
        Duration schedulingDelay,
        long steals,
        long forcedYields,
        int timers,
        long stalls,
        long pauses) {}
