package dev.coppice.internal.gate;

import dev.coppice.internal.util.WaitQueue;
import org.jspecify.annotations.Nullable;

/**
 * Says what an overloaded gate turns away, so that its line is just long enough to keep every permit in use. It has no
 * thread and reads no clock, and is guarded by the gate's lock.
 */
final class Shedder {

    private static final int LEAST_ROOM = 4;
    /** The expectation of a tree that is sure to come. Whole numbers add up to zero again. */
    private static final int CERTAIN = 1024;

    private final Line line;

    Shedder(Line line) {
        this.line = line;
    }

    /** The length at which the door keeps the line: a wait of one hold. */
    static int room(int permits) {
        return Math.max(LEAST_ROOM, permits);
    }

    /** Whether the line is longer than the door would let it be by chance. */
    boolean overflows(int permits) {
        return line.counted() > brim(permits);
    }

    private static int brim(int permits) {
        return room(permits) * 4 / 3;
    }

    /**
     * The next tree to shed, if the line can spare one: of the lowest priority, the tenant with most waiters loses its
     * oldest tree, whose client is the likeliest to have gone.
     */
    @Nullable Party victim(int permits) {
        int fromHereUp = line.counted();
        for (int index = line.ranks.length - 1; index >= 0 && fromHereUp > brim(permits); index--) {
            Rank rank = line.ranks[index];
            int higher = fromHereUp - rank.counted;
            if (rank.counted > 0) {
                Party victim = oldest(rank.longest(lane -> lane.counted).parties);
                if (victim == null && starves(higher, permits)) {
                    victim = oldest(rank.favoured);
                }
                if (victim != null) {
                    return fromHereUp - victim.counted >= room(permits) ? victim : null;
                }
            }
            fromHereUp = higher;
        }
        return null;
    }

    private static @Nullable Party oldest(WaitQueue<Party> parties) {
        for (WaitQueue.Place<Party> each = parties.firstPlace(); each != null; each = each.next()) {
            if (each.value().mayBeShed()) {
                return each.value();
            }
        }
        return null;
    }

    /** Whether so many wait with a higher priority that a lower one would get no turn. */
    private static boolean starves(int higher, int permits) {
        return 2 * higher >= room(permits);
    }

    /**
     * Holds a place for a tree at the door, and says whether there was one.
     *
     * @param servedMeanwhile how many permits will come back before the tree arrives
     * @param chance how likely it is to arrive at all
     */
    boolean expect(Pass pass, int permits, double servedMeanwhile, double chance) {
        Rank own = line.rankOf(pass.claimant.priority);
        int higher = 0;
        double places = room(permits) + Math.rint(servedMeanwhile);
        for (int index = 0; line.ranks[index] != own; index++) {
            higher += line.ranks[index].counted;
            places -= demand(line.ranks[index].counted, line.ranks[index].expected);
        }
        Lane lane = own.laneOf(pass.claimant.tenant);
        double taken = demand(own.counted, own.expected);
        boolean underItsShare = demand(lane.counted, lane.expected) < places / own.laneCount() && taken < 2 * places;
        if (starves(higher, permits) || (taken >= places && !underItsShare)) {
            own.tidy(lane);
            return false;
        }
        pass.expectedIn = lane;
        pass.expectation = Math.max(1, (int) (chance * CERTAIN));
        lane.expected += pass.expectation;
        own.expected += pass.expectation;
        return true;
    }

    private static double demand(int waiters, long expected) {
        return waiters + Math.rint((double) expected / CERTAIN);
    }

    void stopExpecting(Pass pass) {
        if (pass.expectedIn instanceof Lane lane) {
            pass.expectedIn = null;
            lane.expected -= pass.expectation;
            lane.rank.expected -= pass.expectation;
            lane.rank.tidy(lane);
        }
    }
}
