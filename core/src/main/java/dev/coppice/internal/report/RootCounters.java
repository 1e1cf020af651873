package dev.coppice.internal.report;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.util.TimeSum;
import dev.coppice.snapshot.RootCounts;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** Counts and times root scopes, for a bounded number of kinds. */
public final class RootCounters {

    private static final int MAX_KINDS = 50;

    private final Map<String, OfKind> byKind = new ConcurrentHashMap<>();
    private final Consumer<String> onNewKind;

    public RootCounters(Consumer<String> onNewKind) {
        this.onNewKind = onNewKind;
    }

    public OfKind of(String kind) {
        OfKind known = byKind.get(kind);
        if (known != null) {
            return known;
        }
        String counted = byKind.size() < MAX_KINDS ? kind : "other"; // Racing threads can add a few more.
        if (!byKind.containsKey(counted) && byKind.putIfAbsent(counted, new OfKind()) == null) {
            onNewKind.accept(counted);
        }
        return requireNonNull(byKind.get(counted));
    }

    public Map<String, RootCounts> snapshot() {
        Map<String, RootCounts> counts = new TreeMap<>();
        byKind.forEach((kind, counters) -> counts.put(kind, counters.snapshot()));
        return Collections.unmodifiableMap(counts);
    }

    /** One kind's counters. */
    public static final class OfKind {
        private final LongAdder begun = new LongAdder();
        private final LongAdder succeeded = new LongAdder();
        private final LongAdder failed = new LongAdder();
        private final LongAdder timedOut = new LongAdder();
        private final LongAdder cancelled = new LongAdder();
        private final TimeSum time = new TimeSum();

        public void countBegun() {
            begun.increment();
        }

        public void countEnded(Profile.Outcome outcome, long age) {
            time.add(age);
            LongAdder counter = switch (outcome) {
                case SUCCEEDED -> succeeded;
                case FAILED, REFUSED -> failed;
                case TIMED_OUT -> timedOut;
                case CANCELLED -> cancelled;
            };
            counter.increment();
        }

        /** Reads the ends before the beginnings, so that the difference is never negative. */
        private RootCounts snapshot() {
            RootCounts ends = new RootCounts(
                    0, succeeded.sum(), failed.sum(), timedOut.sum(), cancelled.sum(), time.total());
            return new RootCounts(begun.sum() - ends.ended(), ends.succeeded(), ends.failed(), ends.timedOut(),
                    ends.cancelled(), ends.totalTime());
        }
    }
}
