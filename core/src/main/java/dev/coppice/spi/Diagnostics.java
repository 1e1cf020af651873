package dev.coppice.spi;

import dev.coppice.snapshot.Incident;
import dev.coppice.snapshot.RuntimeSnapshot;
import dev.coppice.snapshot.Summary;
import dev.coppice.snapshot.TaskDump;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Looks into a running runtime, for an operator. Get it from {@link Extensions#diagnostics}. Thread-safe. */
public interface Diagnostics {
    /** Returns the part of a snapshot that is cheap enough for a health probe. */
    Summary summary();

    /** Returns a snapshot for meters. It names no worker's task, because asking for those pauses the JVM. */
    RuntimeSnapshot figures();

    /** Returns the last 50 incidents, newest first. */
    List<Incident> incidents();

    /** Returns a tenth of the finding window. The runtime takes a wait that is shorter for no sign of trouble. */
    Duration samplePeriod();

    /** Returns the settings of the limits, the pools and the bound on tasks, and those that were added. */
    List<Tunable> tunables();

    /** Returns the callers that are in a {@link Leaf} now. */
    List<Caller> callersInLeaves();

    /**
     * Dumps up to {@code limit} nodes whose name or path contains {@code filter} in any case, and all beneath. The
     * filter can also be a tree's {@linkplain TaskDump.Entry#id id}.
     */
    TaskDump dumpTasks(String filter, int limit);

    /** Returns the stack of the task or scope that is on the given thread, or null if none is. */
    TaskDump.@Nullable Stack stackOf(long threadId);

    /** Cancels the tree with an {@linkplain TaskDump.Entry#id id}, and returns its path; or null if it has ended. */
    @Nullable String cancelTree(String id);
}
