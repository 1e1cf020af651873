package dev.coppice.internal.overload;

import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.util.Nanos;
import dev.coppice.internal.util.RecentMean;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One sort of work that asks to be admitted, and the gates that it has recently used. */
final class Route {
    private static final int MEMORY = 16;
    /** Clients can invent hosts, and each may come to have a gate. */
    private static final int MAX_USES = 32;
    /** A route always uses a gate if this many of its roots in a row have, or all that there have been. */
    private static final int ALWAYS = 256;
    private static final double NEARLY_ALWAYS = 0.9;
    private static final double AT_TIMES = 0.05;
    private static final double SETTLED = 0.01;

    final AutomaticLimit limit;
    private volatile List<Use> uses = List.of();
    private volatile boolean heavy;

    Route(AutomaticLimit limit) {
        this.limit = limit;
    }

    List<Use> uses() {
        return uses;
    }

    /** Returns true if many of its roots get by without one of its gates, as cache hits do. */
    boolean oftenSkipsAGate() {
        for (Use use : uses) {
            if (!use.isAtAdmission() && !use.isOpen() && use.roots >= MEMORY
                    && use.share > AT_TIMES && use.share < NEARLY_ALWAYS) {
                return true;
            }
        }
        return false;
    }

    /** A root asks for its first permit of a gate, {@code lead} after its admission. */
    Use arriveAt(SheddingPolicy policy, long lead, long now) {
        Use use = Use.find(uses, policy) instanceof Use known ? known : add(policy, now);
        use.lead.add(lead);
        return use;
    }

    private synchronized Use add(SheddingPolicy policy, long now) {
        if (Use.find(uses, policy) instanceof Use known) {
            return known;
        }
        Use added = new Use(policy, now);
        uses = Stream.concat(uses.stream().skip(uses.size() < MAX_USES ? 0 : 1), Stream.of(added)).toList();
        return added;
    }

    /**
     * A root has ended. Of two that end at once, one may be lost.
     *
     * @param used the gates that it came to
     * @param exempt those at which it could not be shed
     */
    void learn(List<Use> used, List<Use> exempt, long admittedAt, long now) {
        for (Use use : uses) {
            boolean came = used.contains(use);
            use.countFrom(use.isOpen() ? Nanos.FOREVER : Math.min(use.since, now));
            if (use.since != Nanos.FOREVER && (came || admittedAt >= use.since)) {
                use.learn(came, exempt.contains(use), now - admittedAt);
            }
        }
    }

    /** Returns true if it is among those that keep the processors busy. */
    boolean isHeavy() {
        return heavy;
    }

    void setHeavy(boolean now) {
        heavy = now;
    }

    /** What a route knows of one gate. */
    static final class Use {
        final SheddingPolicy policy;
        /** From admission to the gate. */
        final RecentMean lead = new RecentMean();
        /** From admission to the end, of the roots that never came. */
        final RecentMean absence = new RecentMean();
        final UsualHold hold = new UsualHold();
        /** A root that was admitted before this time may have found no gate. */
        private volatile long since;
        /** The part of the route's recent roots that came to the gate, and the part that could not be shed there. */
        private volatile double share = 1;
        private volatile double exempt;
        /** How many have ended, and how many since the last that did not come. Each stops at {@link #ALWAYS}. */
        private int roots;
        private int inARow;

        private Use(SheddingPolicy policy, long since) {
            this.policy = policy;
            this.since = since;
        }

        /** Nobody comes to an automatic limit while it bounds nothing. */
        private boolean isOpen() {
            return policy.gate.capacity() == PermitGate.MAX_PERMITS && policy.gate.adapts();
        }

        private boolean isAtAdmission() {
            return policy.gate.kind() == Bound.Kind.CPU || policy.gate.kind() == Bound.Kind.ROUTE;
        }

        private void countFrom(long time) {
            if (since != time) {
                since = time;
            }
        }

        private void learn(boolean came, boolean wasExempt, long age) {
            if (roots < ALWAYS) {
                roots++;
            }
            if (!came) {
                absence.add(age);
                inARow = 0;
            } else if (inARow < ALWAYS) {
                inARow++;
            }
            double ofShare = (came ? 1 : 0) - share;
            double ofExempt = (wasExempt ? 1 : 0) - exempt;
            if (Math.abs(ofShare) > SETTLED || Math.abs(ofExempt) > SETTLED) {
                share = Math.clamp(share + ofShare / Math.min(roots, MEMORY), 0, 1);
                exempt = Math.clamp(exempt + ofExempt / Math.min(roots, MEMORY), 0, 1);
            }
        }

        /** A root that may be shed {@code midway} is left to the gate itself, unless it is sure to come there. */
        boolean isShedAtAdmission(boolean midway) {
            return midway ? exempt >= AT_TIMES || (roots >= MEMORY && inARow >= roots) : share >= AT_TIMES;
        }

        static @Nullable Use find(List<Use> uses, SheddingPolicy policy) {
            for (Use use : uses) {
                if (use.policy == policy) {
                    return use;
                }
            }
            return null;
        }

        /** Returns the chance that an admitted root which has neither come nor ended will come. */
        double chanceOfComing() {
            double coming = share * Math.max(1, lead.nanos());
            return coming / (coming + Math.max(0, 1 - share - SETTLED) * absence.nanos());
        }
    }
}
