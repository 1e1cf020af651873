package dev.coppice.internal.overload;

import dev.coppice.internal.util.RecentMean;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One sort of work that asks to be admitted, and the gates that it has recently used. */
final class Route {
    private static final double WEIGHT = 1.0 / 16;
    private static final double SETTLED = 0.01;

    private final LongAdder admitted = new LongAdder();
    private volatile List<Use> uses = List.of();
    private volatile boolean heavy;

    List<Use> uses() {
        return uses;
    }

    /** A root asks for its first permit of a gate, {@code lead} after its admission. */
    Use arriveAt(SheddingPolicy policy, long lead) {
        Use use = Use.find(uses, policy) instanceof Use known ? known : add(policy);
        use.lead.add(lead);
        return use;
    }

    private synchronized Use add(SheddingPolicy policy) {
        if (Use.find(uses, policy) instanceof Use known) {
            return known;
        }
        Use added = new Use(policy);
        uses = Stream.concat(uses.stream(), Stream.of(added)).toList();
        return added;
    }

    /** A root has ended, {@code age} after its admission. Of two that end at once, one may be lost. */
    void learn(List<Use> used, long age) {
        for (Use use : uses) {
            boolean came = used.contains(use);
            if (!came) {
                use.absence.add(age);
            }
            double share = use.share;
            double error = (came ? 1 : 0) - share;
            if (Math.abs(error) > SETTLED) {
                use.share = share + WEIGHT * error;
            }
        }
    }

    void countAdmitted() {
        admitted.increment();
    }

    long admitted() {
        return admitted.sum();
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
        final RecentMean hold = new RecentMean();
        /** The part of the route's recent roots that came to the gate. */
        volatile double share;

        private Use(SheddingPolicy policy) {
            this.policy = policy;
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
