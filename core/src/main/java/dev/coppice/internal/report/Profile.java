package dev.coppice.internal.report;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.util.TimeSum;
import dev.coppice.snapshot.RootProfile;
import dev.coppice.spi.RuntimeListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Adds up the roots of one kind and name, as they end. Reading it takes no lock, so the watchdog may. */
public final class Profile {

    private static final int OUTCOMES = RootEnd.Outcome.values().length;

    public final String kind;
    public final String name;
    private final RuntimeListeners listeners;
    private final AtomicLongArray outcomes = new AtomicLongArray(OUTCOMES);
    private final Histogram latencies = new Histogram();
    private final TimeSum rest = new TimeSum();
    private final Map<Awaited, Sums> waits = new ConcurrentHashMap<>();
    private final Map<String, RootProfile.FailedCalls> failedCalls = new ConcurrentHashMap<>();

    Profile(String kind, String name, RuntimeListeners listeners) {
        this.kind = kind;
        this.name = name;
        this.listeners = listeners;
    }

    public void add(RootEnd end) {
        long left = end.age();
        boolean timedOut = end.outcome() == RootEnd.Outcome.TIMED_OUT;
        TreeTime.Part most = timedOut ? end.time().longerThan(end.age() / 2, end.at()) : null;
        for (TreeTime.Part part = end.time().first(); part != null; part = part.next) {
            Sums sums = waits.get(part.awaited) instanceof Sums known ? known : sumsFor(part.awaited);
            long nanos = Math.clamp(part.nanosAt(end.at()), 0, left);
            left -= nanos;
            sums.time.add(nanos);
            // In a long queue, most get their permit just before their deadline. What they do next is not to blame.
            if (timedOut && (most == null ? part.metDeadline : part == most)) {
                sums.deadlines.incrementAndGet();
            }
        }
        if (!end.time().failedCalls().isEmpty()) {
            addFailedCalls(end);
        }
        rest.add(left);
        latencies.add(end.age());
        outcomes.incrementAndGet(end.outcome().index());
    }

    private void addFailedCalls(RootEnd end) {
        end.time().failedCalls().forEach((host, call) -> {
            if (!call.recovered() || end.outcome() != RootEnd.Outcome.SUCCEEDED) {
                failedCalls.compute(failedCalls.size() < Awaited.MAX || failedCalls.containsKey(host) ? host : "other",
                        (name, earlier) -> new RootProfile.FailedCalls(
                                name, earlier == null ? 1 : earlier.roots() + 1, call.failure()));
            }
        });
    }

    long ended() {
        return IntStream.range(0, OUTCOMES).mapToLong(outcomes::get).sum();
    }

    long count(RootEnd.Outcome outcome) {
        return outcomes.get(outcome.index());
    }

    Duration totalTime() {
        return waits.values().stream().map(sums -> sums.time.total()).reduce(rest.total(), Duration::plus);
    }

    private Sums sumsFor(Awaited awaited) {
        Awaited counted = waits.size() < Awaited.MAX ? awaited : Awaited.OTHER; // Racing threads can add a few more.
        if (!waits.containsKey(counted) && waits.putIfAbsent(counted, new Sums()) == null) {
            listeners.tell(listener -> announce(counted, listener));
        }
        return requireNonNull(waits.get(counted));
    }

    void announce(RuntimeListener listener) {
        listener.profileAdded(kind, name);
        waits.keySet().forEach(awaited -> announce(awaited, listener));
    }

    private void announce(Awaited awaited, RuntimeListener listener) {
        listener.profileWaitAdded(kind, name, awaited.kind(), awaited.subject());
    }

    /** Answers {@code earlier} if no root has ended since. The count is written last, and so is read first. */
    public Reading read(Reading earlier) {
        long[] counts = new long[OUTCOMES];
        Arrays.setAll(counts, outcomes::get);
        if (Arrays.equals(counts, earlier.outcomes)) {
            return earlier;
        }
        Map<Awaited, RootProfile.Wait> sums = new HashMap<>();
        waits.forEach((awaited, sum) -> sums.put(awaited,
                new RootProfile.Wait(awaited.kind(), awaited.subject(), sum.time.total(), sum.deadlines.get())));
        return new Reading(counts, latencies.read(), sums, rest.total(), new HashMap<>(failedCalls));
    }

    private record Sums(TimeSum time, AtomicLong deadlines) {

        Sums() {
            this(new TimeSum(), new AtomicLong());
        }
    }

    /** A profile's sums at one moment. */
    public static final class Reading {

        public static final Reading NONE =
                new Reading(new long[OUTCOMES], new long[Histogram.BUCKETS], Map.of(), Duration.ZERO, Map.of());

        private final long[] outcomes;
        private final long[] latencies;
        private final Map<Awaited, RootProfile.Wait> waits;
        private final Duration rest;
        private final Map<String, RootProfile.FailedCalls> failedCalls;

        private Reading(long[] outcomes, long[] latencies, Map<Awaited, RootProfile.Wait> waits, Duration rest,
                Map<String, RootProfile.FailedCalls> failedCalls) {
            this.outcomes = outcomes;
            this.latencies = latencies;
            this.waits = waits;
            this.rest = rest;
            this.failedCalls = failedCalls;
        }

        /** The roots that have ended since {@code earlier}, which was {@code span} nanoseconds ago. */
        public RootProfile.Figures since(Reading earlier, long span) {
            long[] ends = minus(outcomes, earlier.outcomes);
            long[] buckets = minus(latencies, earlier.latencies);
            List<RootProfile.Wait> parts = new ArrayList<>();
            Duration others = minus(rest, earlier.rest);
            Duration time = others;
            for (Map.Entry<Awaited, RootProfile.Wait> each : waits.entrySet()) {
                RootProfile.Wait part = minus(each.getValue(), earlier.waits.get(each.getKey()));
                if (part.time().isPositive() || part.deadlines() > 0) {
                    parts.add(part);
                    time = time.plus(part.time());
                }
            }
            parts.sort(Comparator.comparing(RootProfile.Wait::time).reversed());
            return new RootProfile.Figures(
                    Arrays.stream(ends).sum() * 1e9 / Math.max(1, span), ends[0], ends[1], ends[2], ends[3], ends[4],
                    Histogram.quantile(buckets, 0.5), Histogram.quantile(buckets, 0.99), time, List.copyOf(parts),
                    others, failedCallsSince(earlier));
        }

        private List<RootProfile.FailedCalls> failedCallsSince(Reading earlier) {
            return failedCalls.values().stream()
                    .map(later -> earlier.failedCalls.get(later.host()) instanceof RootProfile.FailedCalls before
                            ? new RootProfile.FailedCalls(
                                    later.host(), later.roots() - before.roots(), later.lastFailure())
                            : later)
                    .filter(calls -> calls.roots() > 0)
                    .sorted(Comparator.comparingLong(RootProfile.FailedCalls::roots).reversed()).toList();
        }

        private static long[] minus(long[] later, long[] earlier) {
            long[] difference = new long[later.length];
            Arrays.setAll(difference, index -> later[index] - earlier[index]);
            return difference;
        }

        private static RootProfile.Wait minus(RootProfile.Wait later, RootProfile.@Nullable Wait earlier) {
            return earlier == null ? later : new RootProfile.Wait(later.kind(), later.subject(),
                    minus(later.time(), earlier.time()), later.deadlines() - earlier.deadlines());
        }

        /** The sums are of doubles, and may round either way. */
        private static Duration minus(Duration later, Duration earlier) {
            return later.compareTo(earlier) > 0 ? later.minus(earlier) : Duration.ZERO;
        }
    }
}
