package dev.coppice.autoconfigure.web;

import dev.coppice.Action;
import dev.coppice.internal.timer.Nanos;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.tree.Mark;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.ScopeNode;
import dev.coppice.internal.tree.Strand;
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
 * </ol>
 */
final class Streaming {

    /** How soon the timer looks again if it finds a write under way. */
    private static final long RECHECK = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long NOT_STREAMING = 0;

    private final ScopeNode request;
    private final ServletResponse response;
    private final long timeout;
    private final Thread owner = Thread.currentThread();
    private final Timers clock;
    private volatile boolean writing;
    private volatile long idleUntil = NOT_STREAMING;

    Streaming(ScopeNode request, ServletResponse response, long timeout) {
        this.request = request;
        this.response = response;
        this.timeout = timeout;
        this.clock = request.forest().timers;
    }

    /** The time before which the deadline must not pass. */
    long reprieve() {
        return writing ? Math.max(idleUntil, clock.now() + RECHECK) : idleUntil;
    }

    void write(Action<IOException> write) throws IOException {
        Node current = Strand.currentNode();
        if (current == null) { // An async response, written after its dispatch has ended.
            write.run();
            return;
        }
        if (Thread.currentThread() == owner && current.isCancelled()) {
            failIfCut();
        }
        Strand strand = Strand.current();
        strand.holdInterrupts();
        writing = true;
        try {
            write.run();
            if (response.isCommitted() && !request.isCancelled()) {
                idleUntil = Nanos.plus(clock.now(), timeout);
            }
        } finally {
            writing = false;
            strand.allowInterrupts();
        }
    }

    void failIfCut() {
        if (idleUntil != NOT_STREAMING && request.mark() instanceof Mark mark) {
            throw request.cancellation(mark);
        }
    }
}
