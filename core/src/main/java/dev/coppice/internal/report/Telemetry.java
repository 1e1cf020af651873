package dev.coppice.internal.report;

import dev.coppice.internal.thread.BackgroundActions;
import dev.coppice.internal.util.Log;
import dev.coppice.snapshot.Finding;
import java.util.concurrent.atomic.LongAdder;

/** What one runtime counts and remembers of its work. */
public record Telemetry(
        TaskCounters tasks,
        Profiles profiles,
        SlowTrees slowTrees,
        ReportedFindings reported,
        RuntimeListeners listeners,
        LongAdder forcedYields,
        BackgroundActions background) {
    public static Telemetry create(int maxLiveTasks, SlowTrees slowTrees, BackgroundActions background) {
        RuntimeListeners listeners = new RuntimeListeners(background);
        return new Telemetry(new TaskCounters(maxLiveTasks), new Profiles(listeners), slowTrees, new ReportedFindings(),
                listeners, new LongAdder(), background);
    }

    /** The one place where the end of a root is reported. */
    public void record(RootEnd end) {
        slowTrees.offer(end);
        if (!(end.kind() instanceof String kind)) {
            return;
        }
        profiles.of(kind, end.name()).add(end);
        if (end.halfDone() instanceof Finding finding) {
            background.run("Logging", () -> Log.warn(finding.evidence() + " " + finding.remedy(), null)); // Each one.
            reported.add(finding);
            listeners.tell(listener -> listener.cutAfterEffect(kind));
        }
    }
}
