package dev.coppice.internal.watchdog;

import dev.coppice.internal.gate.PermitGate;
import dev.coppice.snapshot.GateSnapshot;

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
 */
record Traffic(
        long time, long callers, int waiting, long unserved, long refused, long shed, long holds, long cut,
        double held) {

    /** Once this part of the holds is cut short, their mean says too little. */
    private static final double MANY_CUT = 0.1;

    static Traffic none(long now) {
        return new Traffic(now, 0, 0, 0, 0, 0, 0, 0, 0);
    }

    /** Every caller has held a permit, has gone without one, or is still there. */
    static Traffic of(PermitGate source, long now) {
        GateSnapshot gate = source.snapshot();
        long unserved = gate.refused() + gate.withdrawn();
        long shed = 0;
        for (GateSnapshot.Refused refused : gate.refusals()) {
            if (refused.reason() != GateSnapshot.Reason.FULL && refused.reason() != GateSnapshot.Reason.TIMEOUT) {
                shed += refused.count();
            }
        }
        return new Traffic(now, gate.holds() + unserved + gate.inUse() + gate.waiting(), gate.waiting(), unserved,
                gate.refused(), shed, gate.holds(), source.cutHolds(),
                gate.totalHold().toSeconds() + gate.totalHold().toNanosPart() / 1e9);
    }

    boolean showsTroubleSince(Traffic earlier) {
        return unserved > earlier.unserved || waiting > 0 || earlier.waiting > 0;
    }

    Traffic since(Traffic earlier) {
        return new Traffic(Math.max(1, time - earlier.time), callers - earlier.callers, waiting,
                unserved - earlier.unserved, refused - earlier.refused, shed - earlier.shed, holds - earlier.holds,
                cut - earlier.cut, held - earlier.held);
    }

    /** Returns the callers a second. */
    double rate() {
        return Math.max(0, callers) * 1e9 / time;
    }

    /**
     * Returns the nanoseconds for which a caller needs its permit, or zero if that is not known.
     *
     * @param wholeHold what stands for it behind a long queue, where deadlines cut most holds short
     */
    long hold(long wholeHold) {
        long mean = Math.round(held * 1e9 / Math.max(1, holds));
        return holds == 0 || cut > MANY_CUT * holds ? Math.max(wholeHold, mean) : mean;
    }
}
