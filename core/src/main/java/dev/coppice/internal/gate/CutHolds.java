package dev.coppice.internal.gate;

import java.time.Duration;

/**
 * The holds of a gate that a deadline or a failure has ended. Each would have taken at least as long as it did.
 *
 * @param longest the nanoseconds of the longest since the last hold that was whole
 */
public record CutHolds(long count, Duration total, long longest) {}
