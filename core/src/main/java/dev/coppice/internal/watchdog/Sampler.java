package dev.coppice.internal.watchdog;

import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.report.Refusals;
import dev.coppice.internal.scheduler.CarrierStats;
import dev.coppice.internal.scheduler.Carriers;
import dev.coppice.internal.tree.TreeContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Samples the figures that mean something only over time. The watchdog writes; anybody may read. */
final class Sampler {

    /** For how many samples in a row pressure has to last. */
    static final int SUSTAINED = 3;

    final CarrierBacklog backlog = new CarrierBacklog();
    final History history;
    final Saturation saturation;
    private final TreeContext context;
    private final WatchSettings settings;
    private final Supplier<List<Bound>> bounds;
    private long sampledAt;
    private Map<Thread, Long> busyNanos = Map.of();

    private volatile Map<Thread, Double> busyRatios = Map.of();
    private volatile Map<Bound, Integer> pressedFor = Map.of();
    private volatile Map<Refusals, Seen> refusals = Map.of();
    private volatile List<Long> liveCounts = List.of();
    private volatile Probe probe = new Probe(0);

    Sampler(TreeContext context, WatchSettings settings, Supplier<List<Bound>> bounds) {
        this.context = context;
        this.settings = settings;
        this.bounds = bounds;
        this.history = new History(context.telemetry().profiles(), settings);
        this.saturation = new Saturation(context.telemetry(), history);
        this.sampledAt = settings.now();
    }

    void sampleIfDue() {
        long now = settings.now();
        if (now - sampledAt < settings.samplePeriod()) {
            return;
        }
        sampleWorkers(now - sampledAt);
        Carriers.Backlog requests = context.scheduler().carriersOfRequests().backlog();
        backlog.sample(now, now - sampledAt, requests.queued(), requests.taken());
        List<Bound> all = bounds.get();
        sampleBounds(all);
        sampleRefusals(all, now);
        saturation.sample(all, backlog.load());
        history.sample(now, all);
        List<Long> counts = new ArrayList<>(liveCounts);
        counts.add(context.telemetry().tasks().live());
        liveCounts = List.copyOf(counts.subList(Math.max(0, counts.size() - WatchSettings.SAMPLES - 1), counts.size()));
        sampledAt = now;
    }

    private void sampleWorkers(long elapsed) {
        Carriers carriers = context.scheduler().carriers();
        Map<Thread, Long> totals = new HashMap<>();
        Map<Thread, Double> ratios = new HashMap<>();
        for (CarrierStats carrier : carriers.stats()) {
            if (carrier.busyNanos() >= 0) {
                Long before = busyNanos.get(carrier.thread());
                totals.put(carrier.thread(), carrier.busyNanos());
                if (before != null) {
                    ratios.put(carrier.thread(), Math.clamp((double) (carrier.busyNanos() - before) / elapsed, 0, 1));
                }
            }
        }
        busyNanos = totals;
        busyRatios = ratios;
        if (probe.hasRun()) {
            Probe next = new Probe(carriers.isBusy() ? Probe.QUEUED : 0);
            try {
                if (!next.hasRun()) {
                    carriers.submit(next);
                }
                probe = next;
            } catch (OutOfMemoryError _) {
                // No carrier could be started, and the JDK has dropped the probe. The last delay stands.
            }
        }
    }

    private void sampleBounds(List<Bound> all) {
        Map<Bound, Integer> streaks = new HashMap<>();
        for (Bound bound : all) {
            boolean pressed = bound.kind() == Bound.Kind.CHANNEL
                    ? bound.inUse() >= bound.capacity()
                    : bound.waiting() > 0 && 2L * bound.waiting() >= bound.maxWaiting();
            if (pressed) {
                streaks.put(bound, pressedFor(bound) + 1);
            }
        }
        pressedFor = streaks;
    }

    private void sampleRefusals(List<Bound> all, long now) {
        Map<Refusals, Seen> next = new HashMap<>();
        next.put(context.telemetry().tasks().refusals(), see(context.telemetry().tasks().refusals(), now));
        for (Bound bound : all) {
            next.put(bound.refusals(), see(bound.refusals(), now));
        }
        refusals = next;
    }

    private Seen see(Refusals counter, long now) {
        Seen before = refusals.get(counter);
        long count = counter.count();
        return before != null && before.count == count ? before : new Seen(count, now);
    }

    /** Whether the count has moved within the window, give or take a sample. */
    boolean movedLately(Refusals counter) {
        long now = settings.now();
        Seen seen = see(counter, now);
        return seen.count > 0 && now - seen.since < settings.window();
    }

    @Nullable Double busyRatio(Thread carrier) {
        return busyRatios.get(carrier);
    }

    /** Returns true if its queue has been half full, or its buffer full, at the last few samples. */
    boolean staysPressed(Bound bound) {
        return pressedFor(bound) >= SUSTAINED;
    }

    private int pressedFor(Bound bound) {
        return pressedFor.getOrDefault(bound, 0);
    }

    /** The live tasks at each sample of the last window, oldest first. */
    List<Long> liveCounts() {
        return liveCounts;
    }

    long schedulingDelay() {
        return probe.delay();
    }

    /** A count of refusals, and the first sample that had it. */
    private record Seen(long count, long since) {}

    /** A run that does nothing but note how long it was queued. */
    private static final class Probe implements Runnable {
        static final long QUEUED = -1;

        private final long queuedAt = System.nanoTime();
        private volatile long delay;

        Probe(long delay) {
            this.delay = delay;
        }

        @Override
        public void run() {
            delay = System.nanoTime() - queuedAt;
        }

        boolean hasRun() {
            return delay != QUEUED;
        }

        long delay() {
            return hasRun() ? delay : System.nanoTime() - queuedAt;
        }
    }
}
