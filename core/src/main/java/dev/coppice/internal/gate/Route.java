package dev.coppice.internal.gate;

import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One sort of work that comes through the {@link Door}, and the gates that it has lately used. */
public final class Route {

    private static final double WEIGHT = 1.0 / 16;
    private static final double SETTLED = 0.01;

    private final LongAdder admitted = new LongAdder();
    private volatile List<Use> uses = List.of();
    private volatile boolean heavy;

    List<Use> uses() {
        return uses;
    }

    boolean owns(@Nullable Use use) {
        return use != null && use.route == this;
    }

    /** A tree asks for its first permit of {@code gate}, {@code lead} after the door. */
    Use arriveAt(PermitGate gate, long lead) {
        Use use = find(gate) instanceof Use known ? known : add(gate);
        use.lead.add(lead);
        return use;
    }

    private @Nullable Use find(PermitGate gate) {
        for (Use use : uses) {
            if (use.gate == gate) {
                return use;
            }
        }
        return null;
    }

    private synchronized Use add(PermitGate gate) {
        if (find(gate) instanceof Use known) {
            return known;
        }
        Use added = new Use(this, gate);
        uses = Stream.concat(uses.stream(), Stream.of(added)).toList();
        return added;
    }

    /** A tree has ended with these passes. Of two that end at once, one may go unheard. */
    void learn(@Nullable Pass passes, long admittedAt) {
        for (Use use : uses) {
            boolean used = Pass.find(passes, use.gate) instanceof Pass pass && pass.use == use;
            if (!used) {
                use.absence.add(use.gate.clock.now() - admittedAt);
            }
            double share = use.share;
            double error = (used ? 1 : 0) - share;
            if (Math.abs(error) > SETTLED) {
                use.share = share + WEIGHT * error;
            }
        }
    }

    void countAdmitted() {
        admitted.increment();
    }

    /** How many trees the door has let in on it. */
    public long admitted() {
        return admitted.sum();
    }

    /** Whether it is among those that keep the processors busy. */
    public boolean isHeavy() {
        return heavy;
    }

    public void setHeavy(boolean now) {
        heavy = now;
    }

    /** What a route knows of one gate. */
    static final class Use {
        final Route route;
        final PermitGate gate;
        /** From the door to the gate. */
        final RecentMean lead = new RecentMean();
        /** From the door to the end, of the trees that never came. */
        final RecentMean absence = new RecentMean();
        final RecentMean hold = new RecentMean();
        /** The part of the route's recent trees that came to the gate. */
        volatile double share;

        private Use(Route route, PermitGate gate) {
            this.route = route;
            this.gate = gate;
        }

        /** The chance that a tree which has passed the door, and has neither come nor ended, will come. */
        double chanceOfComing() {
            double coming = share * Math.max(1, lead.nanos());
            return coming / (coming + Math.max(0, 1 - share - SETTLED) * absence.nanos());
        }
    }
}
