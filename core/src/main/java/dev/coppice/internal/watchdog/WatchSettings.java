package dev.coppice.internal.watchdog;

import java.util.function.LongSupplier;

/**
 * How the watchdog judges. Times are nanoseconds.
 *
 * @param window how long a past event stays a finding; ten samples are taken in that time
 * @param clock what ages samples and findings; it is never behind {@link System#nanoTime}, which stamps events
 */
public record WatchSettings(long stallThreshold, int maxSpares, long window, LongSupplier clock) {

    static final int SAMPLES = 10;

    public long now() {
        return clock.getAsLong();
    }

    public long samplePeriod() {
        return window / SAMPLES;
    }
}
