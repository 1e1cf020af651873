package dev.coppice.snapshot;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One run that held a worker past the stall threshold.
 *
 * @param worker the worker or JDK carrier
 * @param task the task's path or the request's route; null for a virtual thread outside this runtime's trees
 * @param thread the virtual thread's name and id
 * @param startedAt roughly when the run began
 * @param duration how long it lasted, or has lasted so far
 * @param ongoing whether it still holds the worker
 * @param stack where it was when it was noticed; empty for a thread outside the trees
 */
public record StallSnapshot(
        String worker,
        @Nullable String task,
        String thread,
        Instant startedAt,
        Duration duration,
        boolean ongoing,
        List<StackTraceElement> stack) {}
