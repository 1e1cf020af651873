package dev.coppice.spi;

import dev.coppice.CancellationToken;
import dev.coppice.SchedulerType;
import java.time.Duration;

/** A runtime's virtual threads and its timer. Get it from {@link Extensions#scheduler}. Thread-safe. */
public interface RuntimeScheduler {
    /** Returns what carries the threads: {@code COPPICE} or {@code JDK}. */
    SchedulerType type();

    /** Returns how many workers do, without spares. */
    int workers();

    /** Returns true if a server's virtual threads should be started here, in place of the JDK's scheduler. */
    boolean takesRequests();

    /** Makes an unstarted virtual thread, which is in no tree. */
    Thread newThread(Runnable body);

    /**
     * Runs {@code action} on the timer after {@code delay}, unless the result is closed first. It must not block,
     * because every deadline would wait for it.
     */
    CancellationToken.Registration schedule(Duration delay, Runnable action);
}
