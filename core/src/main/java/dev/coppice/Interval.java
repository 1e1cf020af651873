package dev.coppice;

/** Ticks on a fixed grid, so that the time spent between ticks does not add up to drift. For one thread at a time. */
public interface Interval {

    /**
     * Waits for the next tick. The first is due when the interval is made.
     *
     * <p><b>Cancellation.</b> Throws {@link TaskCancelledException} if the caller is cancelled; the tick is not used
     * up.
     */
    void tick();

    /** What to do when the caller comes back a whole period late, or more. The overdue tick always comes at once. */
    enum MissedTicks {
        /** Drop the others that were missed, and stay on the grid. */
        SKIP,
        /** Deliver the others without waiting, until the interval has caught up. */
        BURST,
        /** Start a new grid from now. */
        DELAY
    }
}
