package dev.coppice;

import java.time.Duration;
import java.util.List;

/**
 * How a shutdown went. The counts are of roots: requests, background tasks and services.
 *
 * @param elapsed how long it took
 * @param finished the roots that ended by themselves during the drain, or were spared and ended later
 * @param cancelled the roots that were still there after the drain or came after it, and were cancelled or refused
 * @param stuck up to 100 of the threads and listeners that had not stopped when the budget ran out
 */
public record ShutdownReport(Duration elapsed, long finished, long cancelled, List<Stuck> stuck) {

    /** Copies the list. */
    public ShutdownReport {
        stuck = List.copyOf(stuck);
    }

    /** Whether everything ended by itself. */
    public boolean isClean() {
        return cancelled == 0 && stuck.isEmpty();
    }

    /**
     * Work that would not stop.
     *
     * @param path its place in its tree, such as {@code GET /products/{id} > stock}
     * @param stack where its thread was, if that is known
     */
    public record Stuck(String path, List<StackTraceElement> stack) {}
}
