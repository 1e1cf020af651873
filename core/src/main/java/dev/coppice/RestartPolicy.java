package dev.coppice;

import java.time.Duration;

/**
 * How a {@linkplain TaskRuntime#supervise supervised service} is restarted. The back-off doubles with each restart that
 * is within the window, and each wait is a random 50 to 100% of it.
 *
 * @param initialBackoff the back-off before the first restart
 * @param maxBackoff the cap on the back-off
 * @param maxRestarts how many restarts the window may hold; the failure after that ends the service
 * @param window how long a restart counts
 */
public record RestartPolicy(Duration initialBackoff, Duration maxBackoff, int maxRestarts, Duration window) {

    /** From 100 ms up to 30 s, with at most 10 restarts in 5 minutes. */
    public static final RestartPolicy DEFAULT =
            new RestartPolicy(Duration.ofMillis(100), Duration.ofSeconds(30), 10, Duration.ofMinutes(5));

    /**
     * Checks the values.
     *
     * @throws IllegalArgumentException unless the durations are positive, the cap is at least the first back-off, and
     *     {@code maxRestarts} is between 0 and 10,000
     */
    public RestartPolicy {
        if (!initialBackoff.isPositive() || maxBackoff.compareTo(initialBackoff) < 0) {
            throw new IllegalArgumentException("initialBackoff must be positive and at most maxBackoff, but they are "
                    + initialBackoff + " and " + maxBackoff);
        }
        if (maxRestarts < 0 || maxRestarts > 10_000 || !window.isPositive()) {
            throw new IllegalArgumentException("maxRestarts must be between 0 and 10000 and the window positive, but "
                    + "they are " + maxRestarts + " and " + window);
        }
    }
}
