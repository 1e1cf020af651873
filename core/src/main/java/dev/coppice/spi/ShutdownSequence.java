package dev.coppice.spi;

import dev.coppice.Action;
import dev.coppice.ShutdownReport;
import java.time.Duration;

/** A runtime's shutdown in steps, for a container that has other things to stop within the same budget. Thread-safe. */
public interface ShutdownSequence {

    /**
     * Starts the clock, unless it is running, and returns at once. A tree that the caller is in is not waited for.
     *
     * @param cleanup the end of the budget, at whose start all that is left is cancelled
     * @param delay the start of the budget, after which work is asked to finish
     */
    void begin(Duration budget, Duration cleanup, Duration delay);

    /** Asks work to finish now, whatever is left of the delay. */
    void endDelay();

    /** Whether the clock is running. */
    boolean hasBegun();

    /** What is left of the budget. Before the beginning, that is centuries. */
    Duration remaining();

    /** Keeps the runtime open for work outside its trees until the result is run, or reports that work as stuck. */
    Runnable expect(String name);

    /**
     * The same, for work that can be cut short. If it outlasts the drain, {@code cancel} runs on another thread, once
     * the trees have been cancelled and new roots are refused. A failure is logged.
     */
    Runnable expect(String name, Action<? extends Exception> cancel);

    /**
     * Waits until no tree is left or the budget is spent, and says whether none is left. New roots may still follow.
     *
     * <p><b>Cancellation.</b> The wait cannot be cancelled; an interrupt is kept for afterwards.
     *
     * @throws IllegalStateException before the beginning
     */
    boolean awaitQuiet();

    /** As {@link #awaitQuiet}, without waiting for the root scopes of one kind, whose source is stopped later. */
    boolean awaitQuietApartFrom(String kind);

    /**
     * Waits for what is left, reports, and stops the runtime's threads. Later calls return the same report.
     *
     * <p><b>Cancellation.</b> As for {@link #awaitQuiet}.
     *
     * @throws IllegalStateException before the beginning
     */
    ShutdownReport finish();
}
