package dev.coppice.autoconfigure.web;

import dev.coppice.Action;
import dev.coppice.CancelCause;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.tree.Mark;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.ScopeNode;
import dev.coppice.internal.util.Nanos;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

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
final class ResponseDeadline {

    /** How soon the timer looks again if it finds a write under way. */
    private static final long RECHECK = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long NOT_STREAMING = 0;

    private final ScopeNode request;
    private final ServletResponse response;
    private final long timeout;
    private final Thread owner = Thread.currentThread();
    private final Timers clock;
    private final long firstDue;
    private volatile boolean writing;
    private volatile boolean whole;
    private volatile long idleUntil = NOT_STREAMING;

    ResponseDeadline(ScopeNode request, ServletResponse response, long timeout) {
        this.request = request;
        this.response = response;
        this.timeout = timeout;
        this.clock = request.forest().timers;
        this.firstDue = Nanos.plus(clock.now(), timeout);
    }

    /** When the deadline passes, unless a write is under way. */
    long due() {
        return Math.max(firstDue, idleUntil);
    }

    boolean isWriting() {
        return writing;
    }

    /** The time before which the deadline must not pass. */
    long reprieve() {
        return writing ? Math.max(idleUntil, clock.now() + RECHECK) : idleUntil;
    }

    void write(Action<IOException> write) throws IOException {
        Node current = Node.current();
        if (Thread.currentThread() == owner && current != null && current.isCancelled()) {
            failIfCut();
        }
        // An async response is written outside the tree.
        ThreadState thread = current == null ? null : ThreadState.current();
        if (thread != null) {
            thread.holdInterrupts();
        }
        writing = true;
        try {
            write.run();
            if (response.isCommitted() && !request.isCancelled()) {
                idleUntil = Nanos.plus(clock.now(), timeout);
            }
        } finally {
            writing = false;
            if (thread != null) {
                thread.allowInterrupts();
            }
        }
    }

    /** A handler that was cancelled may have swallowed that, and stopped short. */
    void handlerEnded() {
        if (!request.isCancelled()) {
            complete();
        }
    }

    void complete() {
        whole = true;
    }

    /** Whether the client gets all of the response, although the request has been cancelled. */
    boolean outlivesCancellation() {
        return whole && response.isCommitted() && request.isCancelled();
    }

    void failIfCut() {
        if (idleUntil != NOT_STREAMING && !whole && request.mark() instanceof Mark mark) {
            ThreadState.current().notice();
            throw request.cancellation(mark);
        }
    }

    /**
     * A filter takes what the cancellation caused for a failure of its own, as Spring Security takes a cancelled query
     * for a wrong password. So if the request's tree ran out of time before any handler, that is the answer.
     */
    void failInsteadOfRefusing(boolean redirect) {
        if (Node.current() instanceof Node current && current.isCancelled() && current.root() == request.root()
                && request.name().equals(RouteNaming.UNROUTED) && request.mark() instanceof Mark mark
                && (mark.isTimeoutOf(request) || mark.cause() == CancelCause.SHUTDOWN)
                && (!redirect || ThreadState.current().hasNoticed())) {
            throw ThreadState.current().cancellation();
        }
    }
}
