package dev.coppice.internal.watchdog;

import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.tree.RootRegistry;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * The last looks at each gate that has been in trouble. A finding outlasts its trouble by a window, and must then still
 * say what it was. Any thread may use it; of two looks that are taken at once, one may be lost.
 */
final class Congestions {

    /** The hold is that of the last two or three samples. */
    private static final int EARLIER_SAMPLES = 2;

    private final RootRegistry roots;
    private final WatchSettings settings;
    private final History history;
    private final Map<PermitGate, List<Congestion>> looks = new ConcurrentHashMap<>();

    Congestions(RootRegistry roots, WatchSettings settings, History history) {
        this.roots = roots;
        this.settings = settings;
        this.history = history;
    }

    /** Returns the looks at each of some gates in trouble, oldest first, within a window of the last. */
    Map<PermitGate, List<Congestion>> at(List<PermitGate> gates) {
        long now = settings.now();
        Map<PermitGate, List<Congestion>> found = new LinkedHashMap<>();
        List<PermitGate> due = new ArrayList<>();
        for (PermitGate gate : gates) {
            List<Congestion> known = recent(gate, now);
            found.put(gate, known);
            if (known.isEmpty() || gate.waiting() > 0 || gate.inUse() >= gate.capacity()) {
                due.add(gate);
            }
        }
        if (!due.isEmpty()) {
            Occupancy.of(roots, due).forEach((gate, occupancy) -> found.put(gate, add(gate, new Congestion(
                    now, occupancy, history.latestAt(gate, EARLIER_SAMPLES).hold(gate), history.usualHoldAt(gate)))));
        }
        return found;
    }

    /** A look replaces one of the same sample period, so frequent callers add none. */
    private List<Congestion> add(PermitGate gate, Congestion look) {
        long period = look.at() / settings.samplePeriod();
        Stream<Congestion> earlier = recent(gate, look.at()).stream()
                .filter(each -> look.at() - each.at() < settings.window())
                .filter(each -> each.at() / settings.samplePeriod() != period);
        List<Congestion> kept = Stream.concat(earlier, Stream.of(look)).toList();
        looks.put(gate, kept);
        return kept;
    }

    List<Congestion> recent(PermitGate gate, long now) {
        List<Congestion> kept = looks.getOrDefault(gate, List.of());
        return kept.isEmpty() || now - kept.getLast().at() > settings.window() + 2 * settings.samplePeriod()
                ? List.of() : kept;
    }
}
