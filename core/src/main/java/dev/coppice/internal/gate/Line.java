package dev.coppice.internal.gate;

import static java.util.Objects.requireNonNull;

import dev.coppice.Priority;
import dev.coppice.internal.util.WaitQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A gate's waiters, in the order in which they are served. It has no thread and reads no clock, and is guarded by the
 * gate's lock. Only adding takes memory.
 *
 * <ol>
 *   <li>A {@linkplain Claimant#isSteady steady} waiter goes once as many have been served as it found waiting.
 *   <li>Otherwise a higher priority goes first.
 *   <li>Within it, trees that have passed the gate go first, so that what was started is finished.
 *   <li>Then the tenants take turns.
 *   <li>Each tenant's trees go as they came.
 * </ol>
 */
final class Line {

    /** How many parties are looked at, in search of one that is in time or may be turned away. */
    private static final int SEARCH = 64;

    /** By priority, most first. */
    final Rank[] ranks = Stream.of(Priority.values()).map(_ -> new Rank()).toArray(Rank[]::new);
    private final WaitQueue<Waiter> steady = new WaitQueue<>();
    private long served;
    private int counted;
    private int countedParties;

    Rank rankOf(Priority priority) {
        @SuppressWarnings("EnumOrdinal") // The order is part of its contract.
        int index = priority.ordinal();
        return ranks[index];
    }

    void add(Waiter waiter, long now) {
        WaitQueue.Place<Waiter> place = new WaitQueue.Place<>(waiter); // First, so that no party is left empty.
        WaitQueue.Place<Waiter> steadyPlace = waiter.claim.isSteady() ? new WaitQueue.Place<>(waiter) : null;
        Pass pass = waiter.claim.rankedPass();
        boolean keepsPlace = pass != null && pass.spendFavour(now);
        Party party = pass != null && keepsPlace ? pass.party : null;
        if (party == null) {
            Lane lane = rankOf(waiter.claim.priority()).laneOf(waiter.claim.tenant());
            party = new Party(lane, pass != null && keepsPlace && pass.passed);
            if (!party.favoured && lane.parties.size() == 1) {
                lane.turn.moveTo(lane.rank.turns);
            }
            if (pass != null && keepsPlace) {
                pass.party = party;
            }
        }
        place.moveTo(party.waiters);
        waiter.place = place;
        waiter.party = party;
        if (steadyPlace != null) {
            steadyPlace.moveTo(steady);
            waiter.steadyPlace = steadyPlace;
            waiter.turn = served;
            for (Rank rank : ranks) {
                waiter.turn += rank.waiting;
            }
        }
        count(waiter, party, 1);
    }

    /** Takes a waiter out, and says whether it was in. */
    boolean remove(Waiter waiter) {
        Party party = waiter.party;
        if (party == null) {
            return false;
        }
        requireNonNull(waiter.place).leave();
        if (waiter.steadyPlace != null) {
            waiter.steadyPlace.leave();
        }
        waiter.party = null;
        count(waiter, party, -1);
        if (party.size() == 0) {
            party.place.leave();
            if (waiter.claim.pass instanceof Pass pass && pass.party == party) {
                pass.party = null;
            }
        }
        party.lane.rank.tidy(party.lane);
        return true;
    }

    private void count(Waiter waiter, Party party, int change) {
        Lane lane = party.lane;
        lane.waiting += change;
        lane.rank.waiting += change;
        if (waiter.counted) {
            countedParties -= Integer.signum(party.counted);
            party.counted += change;
            countedParties += Integer.signum(party.counted);
            lane.counted += change;
            lane.rank.counted += change;
            counted += change;
        }
    }

    /** Returns a copy of the line, in no particular order. */
    List<Waiter> waiters() {
        List<Waiter> all = new ArrayList<>();
        Consumer<Party> add = party -> forEach(party.waiters, all::add);
        for (Rank rank : ranks) {
            forEach(rank.favoured, add);
            forEach(rank.turns, lane -> forEach(lane.parties, add));
        }
        return all;
    }

    private static <T> void forEach(WaitQueue<T> queue, Consumer<T> action) {
        for (WaitQueue.Place<T> place = queue.firstPlace(); place != null; place = place.next()) {
            action.accept(place.value());
        }
    }

    /** How many of the waiters {@linkplain Waiter#counted count}. */
    int counted() {
        return counted;
    }

    /** To how many trees those belong. */
    int countedParties() {
        return countedParties;
    }

    /**
     * Who gets the next permit. The line is not empty.
     *
     * @param pace the time between two permits
     */
    Waiter next(long now, long pace) {
        if (steady.size() > 0 && steady.first().turn <= served) {
            return steady.first();
        }
        int index = 0;
        while (ranks[index].waiting == 0) {
            index++;
        }
        Rank rank = ranks[index];
        return (rank.favoured.size() > 0 ? rank.favoured.first() : inTime(rank.turns.first(), now, pace))
                .waiters.first();
    }

    /** Passes over trees that would give up before they had all their permits, and so waste the first few. */
    private static Party inTime(Lane lane, long now, long pace) {
        WaitQueue.Place<Party> place = requireNonNull(lane.parties.firstPlace());
        for (int seen = 1; seen < SEARCH && place.next() instanceof WaitQueue.Place<Party> behind; seen++) {
            Party party = place.value();
            if (party.size() == 1 || party.waiters.first().givesUpAt - now > 1.5 * pace * party.size()) {
                break;
            }
            place = behind;
        }
        return place.value();
    }

    /** A waiter is about to get a permit. The rest of its party moves to the front, and its tenant to the back. */
    void serve(Waiter waiter) {
        Party party = requireNonNull(waiter.party);
        served++;
        if (!party.favoured) {
            party.favoured = true;
            party.place.moveTo(party.lane.rank.favoured);
            party.lane.turn.moveTo(party.lane.rank.turns);
        }
    }

    /** Who is refused, now that {@code newcomer} has made the line one too long: the last of those behind it. */
    Waiter surplus(Waiter newcomer) {
        Party own = requireNonNull(newcomer.party);
        for (int index = ranks.length - 1; ranks[index] != own.lane.rank; index--) {
            Rank lower = ranks[index];
            if (lower.waiting > 0) {
                Waiter last = lastIn(lower.longest(lane -> lane.waiting).parties, own);
                if ((last == null ? lastIn(lower.favoured, own) : last) instanceof Waiter displaced) {
                    return displaced;
                }
            }
        }
        Lane longest = own.lane.rank.longest(lane -> lane.waiting);
        Lane lane = longest.waiting > own.lane.waiting || own.lane.parties.size() == 0 ? longest : own.lane;
        return Objects.requireNonNullElse(lastIn(lane.parties, own), newcomer);
    }

    private static @Nullable Waiter lastIn(WaitQueue<Party> parties, Party newcomers) {
        WaitQueue.Place<Party> place = parties.lastPlace();
        for (int seen = 0; seen < SEARCH && place != null && place.value() != newcomers; seen++) {
            Waiter last = place.value().waiters.last();
            if (last.mayBeDisplaced()) {
                return last;
            }
            place = place.previous();
        }
        return null;
    }
}
