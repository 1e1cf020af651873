package dev.coppice.internal.scheduler;

import org.jspecify.annotations.Nullable;

/**
 * One carrier at one moment.
 *
 * @param run a number that stays the same for as long as the current run does; 0 on the JDK's scheduler
 * @param busyNanos the time it has spent running; negative if that cannot be measured
 * @param counters null on the JDK's scheduler, which keeps none
 */
public record CarrierStats(
        Thread thread, Activity activity, long run, long busyNanos, int localDepth, @Nullable Counters counters) {

    public boolean isRunning() {
        return activity == Activity.RUNNING;
    }

    /** What a carrier is doing. */
    public enum Activity { RUNNING, SEARCHING, PARKED }

    /** Totals since the worker started. */
    public record Counters(long runs, long meanRunNanos, long steals, long overflows, long parks) {}
}
