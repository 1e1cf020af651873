package dev.coppice.internal.incident;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.report.CausalOrder;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.Incident;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The findings of an incident, each as it was at its worst. */
final class Episodes {

    private static final int MOST = 20;

    private final Map<Finding.Id, Entry> byId = new LinkedHashMap<>();

    void update(Moment moment) {
        Set<Finding.Id> present = moment.findings().stream().map(Finding::id).collect(Collectors.toSet());
        byId.forEach((id, entry) -> entry.endedAt =
                present.contains(id) ? null : Objects.requireNonNullElse(entry.endedAt, moment.at()));
        long harm = moment.harm();
        for (Finding finding : moment.findings()) {
            Entry entry = byId.get(finding.id());
            if (entry == null && makeRoom()) {
                byId.put(finding.id(), new Entry(finding, moment.at(), harm));
            } else if (entry != null && harm >= entry.harm) { // A stall, which harms nothing, only gets longer.
                entry.finding = finding;
                entry.worstAt = moment.at();
                entry.harm = harm;
            }
        }
    }

    /** In an incident that goes on for days, the mildest finding that has ended makes way for a new one. */
    private boolean makeRoom() {
        if (byId.size() == MOST) {
            byId.values().stream().filter(entry -> entry.endedAt != null)
                    .min(Comparator.comparingLong(entry -> entry.harm))
                    .ifPresent(mildest -> byId.remove(mildest.finding.id()));
        }
        return byId.size() < MOST;
    }

    List<Incident.Episode> snapshot() {
        return CausalOrder.of(byId.values().stream().map(entry -> entry.finding).toList()).stream().map(finding -> {
            Entry entry = requireNonNull(byId.get(finding.id()));
            return new Incident.Episode(Clipped.of(finding), entry.startedAt, entry.worstAt, entry.endedAt);
        }).toList();
    }

    private static final class Entry {
        final Instant startedAt;
        Finding finding;
        Instant worstAt;
        long harm;
        @Nullable Instant endedAt;

        Entry(Finding finding, Instant at, long harm) {
            this.finding = finding;
            this.startedAt = at;
            this.worstAt = at;
            this.harm = harm;
        }
    }
}
