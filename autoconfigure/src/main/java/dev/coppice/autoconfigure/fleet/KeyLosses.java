package dev.coppice.autoconfigure.fleet;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/** Notices that Redis keeps losing a limit's key, though it answers. Times are milliseconds by Redis's clock. */
final class KeyLosses {

    static final Duration WINDOW = Duration.ofMinutes(1);

    private final Deque<Long> times = new ArrayDeque<>();

    /** Takes two answers in a row. After a longer gap than a roll call, the script starts again by itself. */
    void compare(Grant earlier, Grant later) {
        if (later.began() != earlier.began() && later.at() - earlier.at() <= Lease.ROLL_CALL) {
            times.add(later.at());
        }
        times.removeIf(at -> Math.abs(later.at() - at) > WINDOW.toMillis());
    }

    /** Returns the losses within the window before the last answer, or zero for a single one, as from a failover. */
    int repeated() {
        return times.size() > 1 ? times.size() : 0;
    }

    void clear() {
        times.clear();
    }
}
