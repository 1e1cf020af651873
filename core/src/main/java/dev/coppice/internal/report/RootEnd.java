package dev.coppice.internal.report;

import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.RootProfile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one root ended. Every meter, profile and field about roots is derived from these. Times are nanoseconds.
 *
 * @param kind null for a scope outside every tree, which has no profile
 * @param ran false for a task that ended in a queue
 * @param at when it ended, on the runtime's clock
 * @param time what it waited for
 * @param unfinished what was still going on, if a timeout cut required work short
 * @param halfDone the finding, if it was all or nothing and was cut after an effect
 */
public record RootEnd(
        @Nullable String kind,
        String name,
        Outcome outcome,
        boolean ran,
        long age,
        long at,
        TreeTime time,
        @Nullable List<String> unfinished,
        @Nullable String traceId,
        @Nullable Finding halfDone) {
    /** The outcomes, in the order of {@link RootProfile.Figures}. */
    public enum Outcome {
        SUCCEEDED, FAILED, TIMED_OUT, REFUSED, CANCELLED;

        @SuppressWarnings("EnumOrdinal") // It is never stored.
        int index() {
            return ordinal();
        }
    }
}
