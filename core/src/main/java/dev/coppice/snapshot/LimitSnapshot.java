package dev.coppice.snapshot;

import java.time.Duration;

/**
 * One limit.
 *
 * @param permits how many calls may run at once
 * @param inUse how many do
 * @param waiting how many wait
 * @param maxWaiters how many may wait
 * @param acquired the permits that have been handed out
 * @param totalWait the time that its callers have waited, with or without getting a permit
 * @param refused the calls that were turned away
 */
public record LimitSnapshot(
        int permits, int inUse, int waiting, int maxWaiters, long acquired, Duration totalWait, long refused) {}
