package dev.coppice.autoconfigure.fleet;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/** Notices that Redis keeps losing a limit's key, though it answers. Times are milliseconds by Redis's clock. */
final class KeyLosses {

    private static final Duration WINDOW = Duration.ofMinutes(1);

    private final Deque<Long> times = new ArrayDeque<>();
    private boolean everRepeated;

    /** Takes two answers in a row. After a longer gap than a roll call, the script starts again by itself. */
    void compare(Grant earlier, Grant later) {
        if (later.began() != earlier.began() && later.at() - earlier.at() <= Lease.ROLL_CALL) {
            times.add(later.at());
        }
        times.removeIf(at -> Math.abs(later.at() - at) > WINDOW.toMillis());
        everRepeated |= repeated() > 0;
    }

    /** Returns the losses within the window before the last answer, or zero for as few as failovers explain. */
    int repeated() {
        return times.size() > 2 ? times.size() : 0;
    }

    boolean wereEverRepeated() {
        return everRepeated;
    }
}
