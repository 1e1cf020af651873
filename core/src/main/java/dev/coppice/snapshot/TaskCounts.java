package dev.coppice.snapshot;

/**
 * A runtime's tasks. Scopes are not counted, and requests are among the {@link RootCounts}.
 *
 * @param live those that have not ended
 * @param maxLive the bound on them
 * @param abandoned the live ones that were cancelled and left behind
 * @param succeeded those that returned
 * @param failed those that threw, or ran into their own timeout
 * @param cancelled those that were cancelled
 * @param refused those that {@code maxLive} turned away
 * @param unjoinedFailures the failures that nobody joined
 */
public record TaskCounts(
        long live,
        int maxLive,
        int abandoned,
        long succeeded,
        long failed,
        long cancelled,
        long refused,
        long unjoinedFailures) {}
