package dev.coppice.internal.incident;

import dev.coppice.internal.watchdog.Congestion;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.snapshot.Incident;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One gate during an incident. As that goes on, each sample stands for twice the time. */
final class GateRecord {

    private static final int MOST_SAMPLES = 100;

    private final GateSnapshot.Kind kind;
    private final String name;
    private final List<Incident.Sample> before;
    private List<Incident.Sample> during = new ArrayList<>();
    private int ticksPerSample = 1;
    private int ticksInTheLast = 1;
    private @Nullable Congestion fullest;

    GateRecord(GateSnapshot gate, List<Incident.Sample> before) {
        this.kind = gate.kind();
        this.name = gate.name();
        this.before = before;
    }

    void add(Incident.Sample sample) {
        if (ticksInTheLast < ticksPerSample) {
            ticksInTheLast++;
            during.add(merge(during.removeLast(), sample));
            return;
        }
        if (during.size() == MOST_SAMPLES) {
            during = during.stream().gather(Gatherers.windowFixed(2))
                    .map(pair -> merge(pair.getFirst(), pair.getLast()))
                    .collect(Collectors.toCollection(ArrayList::new));
            ticksPerSample *= 2;
        }
        ticksInTheLast = 1;
        during.add(sample);
    }

    private static Incident.Sample merge(Incident.Sample first, Incident.Sample next) {
        return new Incident.Sample(next.at(), next.capacity(), Math.max(first.inUse(), next.inUse()),
                Math.max(first.waiting(), next.waiting()), first.refused() + next.refused(),
                first.holds() + next.holds(), first.totalHold().plus(next.totalHold()));
    }

    void add(Congestion look) {
        if (fullest == null || fullest.occupancy().holders().isEmpty()
                || look.occupancy().waiting() > fullest.occupancy().waiting()) {
            fullest = look;
        }
    }

    private Stream<Incident.Sample> samples() {
        return Stream.concat(before.stream(), during.stream());
    }

    boolean wasUsed() {
        return fullest != null || samples().anyMatch(each -> each.inUse() + each.holds() + each.refused() > 0);
    }

    boolean wasInAFinding() {
        return fullest != null;
    }

    /** Returns the callers that it refused or kept waiting, plus the largest part of it that was in use. */
    double pressure() {
        return during.stream().mapToLong(each -> each.refused() + each.waiting()).sum()
                + during.stream().mapToDouble(each -> (double) each.inUse() / Math.max(1, each.capacity())).max()
                        .orElse(0);
    }

    Incident.Gate snapshot() {
        return fullest instanceof Congestion look
                ? new Incident.Gate(kind, name, look.usual() > 0 ? Duration.ofNanos(look.usual()) : null,
                        Clipped.of(look.occupancy().holders()), Clipped.of(look.occupancy().waiters()),
                        samples().toList())
                : new Incident.Gate(kind, name, null, List.of(), List.of(), samples().toList());
    }
}
