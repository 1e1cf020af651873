package dev.coppice.snapshot;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One worker. A figure that the JDK's scheduler cannot supply is null.
 *
 * @param name its thread's name
 * @param state what it is doing
 * @param currentTask the path of the task that it is running, if any
 * @param busyRatio the part of the last sample period that it spent running; on the JDK's scheduler, on a CPU
 * @param localDepth the runs in its own queue
 * @param runs how often it has mounted a task
 * @param meanRunTime the moving average of those runs
 * @param steals the runs that it took from others
 * @param overflows how often its queue was full, and spilled into the shared one
 * @param parks how often it went to sleep
 */
public record WorkerSnapshot(
        String name,
        State state,
        @Nullable String currentTask,
        @Nullable Double busyRatio,
        int localDepth,
        @Nullable Long runs,
        @Nullable Duration meanRunTime,
        @Nullable Long steals,
        @Nullable Long overflows,
        @Nullable Long parks) {

    /** What a worker is doing. Later releases may add more. */
    public enum State {
        /** Running a task. */
        RUNNING,
        /** In one run for longer than the stall threshold. */
        STALLED,
        /** Looking for work. */
        SEARCHING,
        /** Asleep. */
        PARKED
    }
}
