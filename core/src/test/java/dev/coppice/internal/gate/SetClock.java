package dev.coppice.internal.gate;

import dev.coppice.internal.timer.Timers;
import java.util.Timer;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that a test sets. */
public record SetClock(AtomicLong time) implements Timers {

    @Override
    public long now() {
        return time.get();
    }

    @Override
    public Timer schedule(long due, Runnable action) {
        throw new AssertionError("A gate sets no timer.");
    }

    @Override
    public int pending() {
        return 0;
    }

    @Override
    public void close() {}
}
