package dev.coppice.snapshot;

import dev.coppice.RootScope;
import java.time.Duration;

/**
 * The {@link RootScope}s of one kind. One that has ended counts by its first failure or cancellation.
 *
 * @param live those that are running or waiting
 * @param succeeded those that had neither
 * @param failed those that were refused, or whose body or a required task threw
 * @param timedOut those whose own deadline passed
 * @param cancelled those that were cancelled for any other reason
 * @param totalTime how long those that have ended took
 */
public record RootCounts(long live, long succeeded, long failed, long timedOut, long cancelled, Duration totalTime) {

    /** How many have ended, in any way. */
    public long ended() {
        return succeeded + failed + timedOut + cancelled;
    }
}
