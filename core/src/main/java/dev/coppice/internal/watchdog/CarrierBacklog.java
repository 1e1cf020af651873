package dev.coppice.internal.watchdog;

import dev.coppice.internal.util.Nanos;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Notices a lasting queue in front of the carriers, where requests wait that no gate has seen yet. It is for a
 * runtime that sheds nothing, and so has no gate for the CPU. The watchdog writes; anybody may read.
 */
final class CarrierBacklog {

    private static final int LEAST_RUNS = 25;
    private static final long LATE = TimeUnit.MILLISECONDS.toNanos(250);
    private static final int SAMPLES_IN_A_ROW = 3;
    /** Carriers that are all stalled take no run at all. */
    private static final double MOST_LOAD = 10;

    private long takenBefore;
    private int streak;
    private double load;
    private volatile @Nullable Seen last;

    /** Takes in how many runs are queued, and how many the carriers have ever taken from a queue. */
    void sample(long now, long elapsed, long queued, long taken) {
        double drain = (double) queued * elapsed / Math.max(1, taken - takenBefore);
        takenBefore = taken;
        streak = queued >= LEAST_RUNS && drain > LATE ? streak + 1 : 0;
        load = streak == 0 ? 0 : 1 + Math.min(drain / elapsed, MOST_LOAD);
        if (streak >= SAMPLES_IN_A_ROW) {
            last = new Seen(now, queued, (long) drain);
        }
    }

    /** Returns demand over capacity if the queue was long at the last sample, or else zero. For the watchdog. */
    double load() {
        return load;
    }

    /** Returns the evidence, if the queue was long within {@code window}. */
    @Nullable String evidence(long now, long window) {
        return last instanceof Seen seen && now - seen.at < window
                ? "The CPU is overloaded, or recently was: " + seen.queued + " virtual threads waited for a carrier, "
                        + "which is " + Nanos.format(seen.drain) + " of work."
                : null;
    }

    private record Seen(long at, long queued, long drain) {}
}
