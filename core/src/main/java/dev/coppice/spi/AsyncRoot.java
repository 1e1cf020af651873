package dev.coppice.spi;

import dev.coppice.RootScope;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A root whose body has returned while its work goes on, as an async request's does. It keeps its priority and tenant,
 * and is counted and timed once, when it ends. Get one from {@link RootScope#startAsync}. Thread-safe.
 *
 * <p>An {@linkplain RootScope#allOrNothing all-or-nothing} root is cut only after the overrun from here on, since its
 * other threads may have effects that nothing reports.
 */
public interface AsyncRoot {

    /**
     * Says that it is a stream or a long poll. Its deadline then cuts it only if its work has spent a whole timeout in
     * one wait at a gate or in a covered call. Call it before the root's body returns.
     *
     * @param feeds asked about the task of a job that has no result, to learn whether that works for this root. It
     *     must not block, and is kept after the end, for jobs that were still queued.
     */
    void expectIdleTimes(Predicate<Object> feeds);

    /** Says that it ends with one result all the same, and counts for its route's automatic limit until then. */
    void expectOneResult();

    /** Keeps the root's deadline, which otherwise ends with its body. */
    void keepDeadline();

    /** Says that the calling thread is producing the root's output. That shows whom a job works for. */
    void noteOutput();

    /** Cuts it, because its client has gone. */
    void abandon();

    /** Returns what says why it has been cut, or null if it has not. */
    @Nullable RuntimeException cut();

    /** Cancels the jobs that work for it, if it has been cut. Its end does that too. */
    void stopWork();

    /** Ends it, unless a root that {@linkplain RootScope#resuming resumed} it has. */
    void end();
}
