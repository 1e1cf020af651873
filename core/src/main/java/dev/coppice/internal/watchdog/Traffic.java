package dev.coppice.internal.watchdog;

import dev.coppice.internal.gate.PermitGate;
import dev.coppice.snapshot.GateSnapshot;
import java.math.BigDecimal;
import java.math.MathContext;

/**
 * What has come to a gate, ever or between two moments.
 *
 * @param time the moment, or the nanoseconds between the two
 * @param waiting the callers in its queue, at the later one
 * @param unserved the callers that were refused, or gave up
 * @param shed those that were refused because of overload, and not of a number that somebody has set
 * @param held the time of all the holds, in seconds
 */
record Traffic(long time, long callers, int waiting, long unserved, long shed, long holds, double held) {

    /** With fewer permits than this on top of the average need, chance alone makes a queue. */
    private static final double HEADROOM = 1.25;

    /** Every caller has held a permit, has gone without one, or is still there. */
    static Traffic of(GateSnapshot gate, long now) {
        long unserved = gate.refused() + gate.withdrawn();
        long shed = 0;
        for (GateSnapshot.Refused refused : gate.refusals()) {
            if (refused.reason() != GateSnapshot.Reason.FULL && refused.reason() != GateSnapshot.Reason.TIMEOUT) {
                shed += refused.count();
            }
        }
        return new Traffic(now, gate.holds() + unserved + gate.inUse() + gate.waiting(), gate.waiting(), unserved, shed,
                gate.holds(), gate.totalHold().toSeconds() + gate.totalHold().toNanosPart() / 1e9);
    }

    boolean showsTroubleSince(Traffic earlier) {
        return unserved > earlier.unserved || waiting > 0 || earlier.waiting > 0;
    }

    Traffic since(Traffic earlier) {
        return new Traffic(Math.max(1, time - earlier.time), callers - earlier.callers, waiting,
                unserved - earlier.unserved, shed - earlier.shed, holds - earlier.holds, held - earlier.held);
    }

    /**
     * Words what would serve this traffic, by Little's law, or says why that cannot be told.
     *
     * @param wholeHold the least that a hold is taken to need. Behind a long queue, deadlines cut most of them short.
     */
    String sizing(String property, int capacity, long wholeHold) {
        if (holds == 0 && wholeHold == 0) {
            return "None of its permits has come back yet, so first see what holds them.";
        }
        double rate = Math.max(0, callers) * 1e9 / time;
        double hold = Math.max(wholeHold / 1e9, held / Math.max(1, holds));
        long needed = Math.clamp((long) Math.ceil(rate * hold * HEADROOM), 1, PermitGate.MAX_PERMITS);
        String measured = "At " + round(rate) + " callers a second that hold it for " + round(hold * 1000) + " ms, ";
        return needed > capacity
                ? measured + "set " + property + " to " + needed + ", which leaves a quarter to spare."
                : measured + needed + " would do on average, so the callers come in bursts.";
    }

    /** To three digits. */
    static String round(double figure) {
        return new BigDecimal(figure, new MathContext(3)).stripTrailingZeros().toPlainString();
    }
}
