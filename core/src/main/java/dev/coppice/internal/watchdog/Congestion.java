package dev.coppice.internal.watchdog;

import dev.coppice.internal.util.Nanos;
import java.util.concurrent.TimeUnit;

/**
 * One look at a gate that is in trouble. Times are nanoseconds.
 *
 * @param hold for how long its callers have lately needed a permit, or zero if that is not known
 * @param usual the same while it was calm
 */
public record Congestion(long at, Occupancy occupancy, long hold, long usual) {

    /** Chance alone keeps all permits out for less. */
    static final long STUCK = TimeUnit.SECONDS.toNanos(1);
    private static final int SLOWER = 2;
    /** A busy process adds this much to any hold. */
    private static final long NOISE = TimeUnit.MILLISECONDS.toNanos(5);

    /** Returns true if no permit has come back for much longer than one is held. */
    boolean isStuck() {
        return occupancy.stuckFor() >= STUCK && occupancy.stuckFor() > SLOWER * (usual > 0 ? usual : hold);
    }

    /** Returns true if its permits are known to be held for much longer than usual. */
    boolean isSlow() {
        return usual > 0 && (isStuck() || hold > SLOWER * usual + NOISE);
    }

    long longestHold() {
        return isStuck() ? Math.max(hold, occupancy.stuckFor()) : hold;
    }

    /** Returns both figures, in a sentence. */
    String compareHolds() {
        String now = isStuck() && occupancy.stuckFor() >= hold
                ? "No permit has come back for " + Nanos.format(occupancy.stuckFor())
                : "A permit is held for " + Sizing.format(hold);
        return now + (usual > 0 ? "; the usual hold is " + Sizing.format(usual) + "." : ".");
    }
}
