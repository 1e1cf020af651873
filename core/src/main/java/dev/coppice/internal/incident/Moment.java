package dev.coppice.internal.incident;

import dev.coppice.internal.watchdog.Congestion;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.snapshot.RootProfile;
import dev.coppice.snapshot.TaskDump;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * What the runtime looked like at one tick of the {@link IncidentRecorder}.
 *
 * @param congestions the last look at each gate that is in trouble, by its {@link GateSeries#keyOf key}
 */
record Moment(
        Instant at,
        List<Finding> findings,
        List<RootProfile> profiles,
        List<GateSnapshot> gates,
        Map<List<Object>, Congestion> congestions,
        List<TaskDump.Slow> slow) {

    /** Returns how much work has lately failed, or is waiting. */
    long harm() {
        return profiles.stream().mapToLong(profile -> harm(profile.recent())).sum()
                + gates.stream().mapToLong(GateSnapshot::waiting).sum();
    }

    static long harm(RootProfile.Figures figures) {
        return Math.max(figures.ended() - figures.succeeded(),
                figures.failedCalls().isEmpty() ? 0 : figures.failedCalls().getFirst().roots());
    }
}
