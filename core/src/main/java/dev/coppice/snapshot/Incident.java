package dev.coppice.snapshot;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The time from a first finding until the last has gone.
 *
 * @param id its start, in milliseconds since the epoch
 * @param startedAt when its first finding was seen
 * @param endedAt when its last had gone, or null while it lasts
 * @param findings up to 20, each cause before its consequences
 * @param routes the 10 sorts of root that fared worst
 * @param gates the 6 gates that were under most pressure
 * @param slow one slow tree of each of the 5 most frequent sorts
 */
public record Incident(
        long id,
        Instant startedAt,
        @Nullable Instant endedAt,
        List<Episode> findings,
        List<Route> routes,
        List<Gate> gates,
        List<TaskDump.Slow> slow) {

    /**
     * One finding of an incident, from its first appearance until its last.
     *
     * @param finding as it was at {@code worstAt}
     * @param worstAt when most work was failing or waiting, of the times at which there was this finding
     */
    public record Episode(Finding finding, Instant startedAt, Instant worstAt, @Nullable Instant endedAt) {}

    /** The roots of one kind and name that ended in an incident, or in the finding window before it. */
    public record Route(String kind, String name, RootProfile.Figures figures) {}

    /**
     * One gate during an incident.
     *
     * @param usualHold for how long a permit was held before it, if that is known
     * @param holders the roots that had its permits when its queue was longest, and what they waited for
     * @param waiters the roots that were in its queue then
     * @param samples from a minute before the incident until its end
     */
    public record Gate(
            GateSnapshot.Kind kind,
            String name,
            @Nullable Duration usualHold,
            List<TaskDump.Group> holders,
            List<TaskDump.Group> waiters,
            List<Sample> samples) {}

    /**
     * A gate in the time since the sample before: a second or, in a long incident, a multiple of that.
     *
     * @param inUse the most that were seen
     * @param waiting the same
     * @param refused the callers that it turned away in that time
     * @param holds the permits that came back in that time
     * @param totalHold the time for which those had been held
     */
    public record Sample(
            Instant at, int capacity, int inUse, int waiting, long refused, long holds, Duration totalHold) {}
}
