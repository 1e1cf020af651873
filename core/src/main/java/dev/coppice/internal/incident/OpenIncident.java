package dev.coppice.internal.incident;

import static java.util.Objects.requireNonNull;

import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.snapshot.Incident;
import dev.coppice.snapshot.RootProfile;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An incident that is being recorded. For the recorder's thread only. */
final class OpenIncident {

    private static final int ROUTES = 10;
    private static final int GATES = 6;

    private final Instant startedAt;
    private final Supplier<List<RootProfile>> profiles;
    private final Episodes episodes = new Episodes();
    private final TypicalTrees trees;
    private final Map<List<Object>, GateRecord> gates = new LinkedHashMap<>();
    private @Nullable Instant calmSince;
    private int calmTicks;

    /**
     * Begins one.
     *
     * @param window for how long its trouble may have gone on
     * @param profiles has the roots since then as its recent ones
     */
    OpenIncident(Moment first, Duration window, GateSeries series, Supplier<List<RootProfile>> profiles) {
        this.startedAt = first.at();
        this.profiles = profiles;
        this.trees = new TypicalTrees(startedAt.minus(window));
        for (GateSnapshot gate : first.gates()) {
            List<Object> key = GateSeries.keyOf(gate.kind(), gate.name());
            gates.put(key, new GateRecord(gate, series.lastMinuteOf(key)));
        }
    }

    /** Takes in a tick, and returns the incident as it then is. */
    Incident update(Moment moment, Map<List<Object>, Incident.Sample> samples) {
        episodes.update(moment);
        trees.update(moment.slow());
        for (GateSnapshot gate : moment.gates()) {
            gates.computeIfAbsent(GateSeries.keyOf(gate.kind(), gate.name()), _ -> new GateRecord(gate, List.of()));
        }
        samples.forEach((key, sample) -> requireNonNull(gates.get(key)).add(sample));
        moment.congestions().forEach((key, look) -> requireNonNull(gates.get(key)).add(look));
        calmTicks = moment.findings().isEmpty() ? calmTicks + 1 : 0;
        calmSince = calmTicks == 0 ? null : Objects.requireNonNullElse(calmSince, moment.at());
        return new Incident(startedAt.toEpochMilli(), startedAt,
                calmTicks < FindingLog.TICKS_TO_END ? null : calmSince, episodes.snapshot(), routes(), gates(),
                trees.snapshot());
    }

    private List<Incident.Route> routes() {
        return profiles.get().stream().filter(profile -> profile.recent().ended() > 0)
                .sorted(Comparator.comparingLong((RootProfile profile) -> Moment.harm(profile.recent())).reversed())
                .limit(ROUTES).map(profile -> new Incident.Route(profile.kind(), profile.name(), profile.recent()))
                .toList();
    }

    private List<Incident.Gate> gates() {
        return gates.values().stream().filter(GateRecord::wasUsed)
                .sorted(Comparator.comparing(GateRecord::wasInAFinding).thenComparingDouble(GateRecord::pressure)
                        .reversed())
                .limit(GATES).map(GateRecord::snapshot).toList();
    }
}
