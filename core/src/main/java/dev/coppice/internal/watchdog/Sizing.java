package dev.coppice.internal.watchdog;

import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.util.Nanos;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.concurrent.TimeUnit;

/** Works out by Little's law how many permits would serve a gate's traffic. */
final class Sizing {

    /** With fewer permits than this on top of the average need, chance alone makes a queue. */
    private static final double HEADROOM = 1.25;
    /** A rate that has risen by less than this since the trouble began is not put down to retries. */
    private static final double STEADY = 1.5;

    private Sizing() {}

    /**
     * Words what to set {@code property} to. The caller has made sure that the holds are not known to be unusual.
     *
     * @param usual the usual hold, or zero
     * @param onsetRate the callers a second before any could be a retry, or zero
     */
    static String advise(String property, int capacity, double rate, long hold, long usual, double onsetRate) {
        long needed = permitsFor(rate, hold);
        String measured = round(rate) + " callers a second hold a permit for " + format(hold)
                + (usual > 0 ? "; the usual hold is " + format(usual) + ". " : ". ");
        if (needed <= capacity) {
            return measured + "On average they need " + needed + ", so they come in bursts. To serve those at once, "
                    + "raise " + property + ".";
        }
        String set = (usual > 0 ? "Set " : "If that time is normal, set ") + property + " to ";
        long sure = onsetRate > 0 ? Math.max(permitsFor(onsetRate, hold), (long) Math.ceil(STEADY * capacity))
                : 2L * capacity;
        if (needed <= sure || rate <= STEADY * onsetRate) {
            return measured + set + needed + ", which leaves a quarter to spare.";
        }
        return measured + (onsetRate > 0 ? "Only " + round(onsetRate) + " a second came before any had failed, so the "
                + "others may be retries. " : needed + " permits would serve them all, but some may be retries. ")
                + set + sure + ", and then look again.";
    }

    private static long permitsFor(double rate, long hold) {
        return Math.clamp((long) Math.ceil(rate * hold / 1e9 * HEADROOM), 1, PermitGate.MAX_PERMITS);
    }

    /** Words a hold, which may be under a millisecond. */
    static String format(long nanos) {
        return nanos < TimeUnit.SECONDS.toNanos(1) ? round(nanos / 1e6) + " ms" : Nanos.format(nanos);
    }

    /** To three digits. */
    private static String round(double figure) {
        return new BigDecimal(figure, new MathContext(3)).stripTrailingZeros().toPlainString();
    }
}
