package dev.coppice.internal.watchdog;

/**
 * How the watchdog judges. Times are nanoseconds.
 *
 * @param window how long a past event stays a finding; ten samples are taken in that time
 */
public record WatchSettings(long stallThreshold, int maxSpares, long window) {

    static final int SAMPLES = 10;

    long samplePeriod() {
        return window / SAMPLES;
    }
}
