package dev.coppice.snapshot;

import dev.coppice.CancelCause;
import dev.coppice.Priority;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The live trees, for a person. Totals cover every node; the trees stop at a cap, so the answer stays quick and small.
 *
 * @param total the scopes and tasks that match
 * @param shown how many of them are in {@code trees}, at most 5,000
 * @param truncated whether some were left out
 * @param groups the 100 largest totals by name and wait, largest first
 * @param trees the oldest trees that match
 * @param slow the last 100 trees that were slow or timed out, newest first
 */
public record TaskDump(
        int total, int shown, boolean truncated, List<Group> groups, List<Entry> trees, List<Slow> slow) {

    /** Nodes that have the same name and wait for the same thing. */
    public record Group(String name, @Nullable String waitingFor, int count) {}

    /**
     * One scope or task. Only the top of what is shown has a path, and only a root scope a {@code root}. Both have the
     * {@code id} by which their whole tree can be cancelled.
     */
    public record Entry(
            @Nullable String id,
            String name,
            @Nullable String path,
            String kind,
            @Nullable Root root,
            @Nullable Long thread,
            Duration age,
            @Nullable Duration timeLeft,
            @Nullable String waitingFor,
            @Nullable CancelCause cancelled,
            List<Entry> children) {}

    /** What a root scope was opened with. */
    public record Root(String kind, Priority priority, @Nullable String tenant) {}

    /**
     * A tree that has ended.
     *
     * @param unfinished if it timed out, where its tasks were at the deadline
     * @param waits the three gates and leaves that took most of its time, largest first
     */
    public record Slow(
            String name,
            Instant endedAt,
            Duration duration,
            boolean timedOut,
            @Nullable String traceId,
            List<String> unfinished,
            List<Wait> waits) {

        /** Makes one without waits. */
        public Slow(String name, Instant endedAt, Duration duration, boolean timedOut, @Nullable String traceId,
                List<String> unfinished) {
            this(name, endedAt, duration, timedOut, traceId, unfinished, List.of());
        }
    }

    /** The time that one tree spent at a gate, or in a sort of leaf. */
    public record Wait(String waitingFor, Duration time) {}

    /** One thread's stack. */
    public record Stack(String path, List<StackTraceElement> stack) {}
}
