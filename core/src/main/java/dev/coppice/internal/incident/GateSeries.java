package dev.coppice.internal.incident;

import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.snapshot.Incident;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The last minute of each gate. For the recorder's thread only. */
final class GateSeries {

    private static final Duration KEPT = Duration.ofMinutes(1);
    private static final int MOST = 60;
    /** Ticks come faster than this under a short finding window. */
    private static final Duration SHORTEST_STEP = Duration.ofMillis(950);

    private final Map<List<Object>, Series> byGate = new LinkedHashMap<>();
    private Instant sampledAt = Instant.EPOCH;

    static List<Object> keyOf(GateSnapshot.Kind kind, String name) {
        return List.of(kind, name);
    }

    /** Returns the new sample of each gate, if they are due. */
    Map<List<Object>, Incident.Sample> add(List<GateSnapshot> gates, Instant now) {
        if (Duration.between(sampledAt, now).abs().compareTo(SHORTEST_STEP) < 0) {
            return Map.of();
        }
        sampledAt = now;
        Map<List<Object>, Incident.Sample> added = new HashMap<>();
        for (GateSnapshot gate : gates) {
            added.computeIfAbsent(keyOf(gate.kind(), gate.name()),
                    key -> byGate.computeIfAbsent(key, _ -> new Series()).add(gate, now));
        }
        return added;
    }

    List<Incident.Sample> lastMinuteOf(List<Object> gate) {
        return byGate.get(gate) instanceof Series series ? List.copyOf(series.samples) : List.of();
    }

    private static final class Series {
        final Deque<Incident.Sample> samples = new ArrayDeque<>();
        private long refused;
        private long holds;
        private Duration totalHold = Duration.ZERO;

        Incident.Sample add(GateSnapshot gate, Instant now) {
            Incident.Sample sample = new Incident.Sample(now, gate.capacity(), gate.inUse(), gate.waiting(),
                    gate.refused() - refused, gate.holds() - holds, gate.totalHold().minus(totalHold));
            refused = gate.refused();
            holds = gate.holds();
            totalHold = gate.totalHold();
            samples.add(sample);
            while (samples.size() > MOST || samples.getFirst().at().isBefore(now.minus(KEPT))) {
                samples.removeFirst();
            }
            return sample;
        }
    }
}
