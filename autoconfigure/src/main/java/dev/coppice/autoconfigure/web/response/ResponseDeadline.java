package dev.coppice.autoconfigure.web.response;

import static java.util.Objects.requireNonNull;

import dev.coppice.Action;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What a request's deadline means for its response.
 *
 * <ol>
 *   <li>No interrupt arrives during a write, where it would break the connection. So a result that is ready just as
 *       the deadline passes is still delivered.
 *   <li>Once the status has been sent, a 504 is no longer possible, and the timeout counts from the last write.
 *   <li>If that passes too, the next write throws, so that the client sees a broken response, not a short one.
 *   <li>A response that is already whole stays so, whatever happens to the request afterwards.
 * </ol>
 */
public final class ResponseDeadline {

    /** How soon the timer looks again if it finds a write under way. */
    private static final long RECHECK = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long NOT_STREAMING = 0;

    private final Caller request = requireNonNull(Caller.current());
    private final Thread owner = Thread.currentThread();
    private final ServletResponse response;
    // Times are nanoseconds, from the request's beginning.
    private final long timeout;
    private final long due;
    private volatile long idleUntil = NOT_STREAMING;
    private volatile boolean writing;
    private volatile boolean whole;
    private volatile @Nullable Runnable onWrite;

    private ResponseDeadline(ServletResponse response, Duration timeout, Duration queuedFor) {
        this.response = response;
        this.timeout = Math.min(TimeUnit.NANOSECONDS.convert(timeout), Long.MAX_VALUE / 2);
        this.due = this.timeout - queuedFor.toNanos();
    }

    /** Takes over the deadline of the root that the calling thread has just begun to run. */
    public static ResponseDeadline start(ServletResponse response, Duration timeout, Duration queuedFor) {
        ResponseDeadline deadline = new ResponseDeadline(response, timeout, queuedFor);
        deadline.request.extendTimeout(deadline::earned);
        return deadline;
    }

    private long now() {
        return request.age().toNanos();
    }

    /** The time until the deadline passes, unless a write is under way. It is negative afterwards. */
    public Duration remaining() {
        return Duration.ofNanos(Math.max(due, idleUntil) - now());
    }

    public boolean isWriting() {
        return writing;
    }

    /** The time before which the deadline must not pass. */
    private Duration earned() {
        return Duration.ofNanos(writing ? Math.max(idleUntil, now() + RECHECK) : idleUntil);
    }

    /** Runs {@code action} before each write from now on, on the thread that writes. */
    public void onWrite(Runnable action) {
        onWrite = action;
    }

    void write(Action<IOException> write) throws IOException {
        if (onWrite instanceof Runnable action) {
            action.run();
        }
        Caller current = Caller.current(); // An async response is written outside the tree.
        if (Thread.currentThread() == owner && current != null && current.cancellation() != null) {
            failIfCut();
        }
        try (Caller.Deferral _ = current == null ? null : current.deferInterrupts()) {
            writing = true;
            try {
                write.run();
                if (response.isCommitted() && request.cancellation() == null) {
                    idleUntil = now() + timeout;
                }
            } finally {
                writing = false;
            }
        }
    }

    /** A handler that was cancelled may have swallowed that, and stopped short. */
    public void handlerEnded() {
        if (request.cancellation() == null) {
            complete();
        }
    }

    public void complete() {
        whole = true;
    }

    /** Whether the client gets all of the response, and {@code failure} comes from a cancellation after that. */
    public boolean outlives(Throwable failure) {
        return whole && response.isCommitted() && request.cancellation() instanceof Cancellation cancellation
                && !cancellation.isOutrankedBy(failure);
    }

    public void failIfCut() {
        if (idleUntil != NOT_STREAMING && !whole && request.cancellation() instanceof Cancellation cancellation) {
            throw cancellation.asException();
        }
    }
}
