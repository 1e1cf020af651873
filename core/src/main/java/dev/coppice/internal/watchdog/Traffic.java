package dev.coppice.internal.watchdog;

import dev.coppice.internal.gate.CutHolds;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.snapshot.GateSnapshot;
import java.time.Duration;
import java.util.stream.LongStream;

/**
 * What has come to a gate, ever or between two moments.
 *
 * @param time the moment, or the nanoseconds between the two
 * @param waiting the callers in its queue, at the later one
 * @param unserved the callers that were refused, or gave up
 * @param refused those of them that it turned away
 * @param shed those that were refused because of overload, and not of a number that somebody has set
 * @param cut the holds that a deadline or a failure ended
 * @param held the time of all the holds, in seconds
 * @param heldUntilCut that of those which were cut
 */
record Traffic(
        long time, long callers, int waiting, long unserved, long refused, long shed, long holds, long cut,
        double held, double heldUntilCut) {

    /** Once this part of the holds is cut short, their mean says too little. */
    private static final double MANY_CUT = 0.1;

    static Traffic none(long now) {
        return new Traffic(now, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    }

    /** Every caller has held a permit, has gone without one, or is still there. */
    static Traffic of(PermitGate source, long now) {
        CutHolds cut = source.cutHolds();
        GateSnapshot gate = source.snapshot();
        long unserved = gate.refused() + gate.withdrawn();
        long shed = 0;
        for (GateSnapshot.Refused refused : gate.refusals()) {
            if (refused.reason() != GateSnapshot.Reason.FULL && refused.reason() != GateSnapshot.Reason.TIMEOUT) {
                shed += refused.count();
            }
        }
        return new Traffic(now, gate.holds() + unserved + gate.inUse() + gate.waiting(), gate.waiting(), unserved,
                gate.refused(), shed, gate.holds(), cut.count(), seconds(gate.totalHold()), seconds(cut.total()));
    }

    private static double seconds(Duration time) {
        return time.toSeconds() + time.toNanosPart() / 1e9;
    }

    boolean showsTroubleSince(Traffic earlier) {
        return unserved > earlier.unserved || waiting > 0 || earlier.waiting > 0;
    }

    Traffic since(Traffic earlier) {
        return new Traffic(Math.max(1, time - earlier.time), callers - earlier.callers, waiting,
                unserved - earlier.unserved, refused - earlier.refused, shed - earlier.shed, holds - earlier.holds,
                cut - earlier.cut, held - earlier.held, heldUntilCut - earlier.heldUntilCut);
    }

    /** Returns the callers a second. */
    double rate() {
        return Math.max(0, callers) * 1e9 / time;
    }

    /**
     * Returns the nanoseconds for which a caller needs a permit of {@code gate}, or zero if that is not known. Behind a
     * long queue, deadlines cut most holds short, however long they would be. So the longer ones then count.
     */
    long hold(PermitGate gate) {
        long mean = Math.round(held * 1e9 / Math.max(1, holds));
        if (holds > 0 && cut <= MANY_CUT * holds) {
            return mean;
        }
        return LongStream.of(mean, Math.round(heldUntilCut * 1e9 / Math.max(1, cut)), gate.wholeHold(),
                gate.cutHolds().longest()).max().orElseThrow();
    }
}
