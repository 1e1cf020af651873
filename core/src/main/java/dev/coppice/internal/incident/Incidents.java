package dev.coppice.internal.incident;

import dev.coppice.snapshot.Incident;
import dev.coppice.snapshot.RootProfile;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The last incidents. One thread writes; anybody may read. */
final class Incidents {

    private static final int KEPT = 50;

    private final Duration window;
    private final Supplier<Supplier<List<RootProfile>>> profilesFromThisWindow;
    private final GateSeries series = new GateSeries();
    private @Nullable OpenIncident open;
    private List<Incident> ended = List.of();
    private volatile List<Incident> all = List.of();

    Incidents(Duration window, Supplier<Supplier<List<RootProfile>>> profilesFromThisWindow) {
        this.window = window;
        this.profilesFromThisWindow = profilesFromThisWindow;
    }

    void update(Moment moment) {
        if (open == null && !moment.findings().isEmpty()) {
            open = new OpenIncident(moment, window, series, profilesFromThisWindow.get());
        }
        Map<List<Object>, Incident.Sample> samples = series.add(moment.gates(), moment.at());
        if (open != null) {
            Incident latest = open.update(moment, samples);
            all = Stream.concat(Stream.of(latest), ended.stream()).limit(KEPT).toList();
            if (latest.endedAt() != null) {
                ended = all;
                open = null;
            }
        }
    }

    /** Returns them, newest first. */
    List<Incident> list() {
        return all;
    }
}
