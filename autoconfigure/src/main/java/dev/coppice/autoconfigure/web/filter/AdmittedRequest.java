package dev.coppice.autoconfigure.web.filter;

import dev.coppice.CancellationToken;
import dev.coppice.autoconfigure.web.async.Streams;
import dev.coppice.autoconfigure.web.response.Dispatches;
import dev.coppice.autoconfigure.web.response.ResponseDeadline;
import dev.coppice.spi.Extensions;
import dev.coppice.spi.Permit;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A request's permit, which is given back once, by the first of these:
 *
 * <ol>
 *   <li>The request ends. An async one ends when it completes, but an event stream with its first dispatch.
 *   <li>Its deadline passes while the client is not reading. The write is left to the server's own timeout, because
 *       behind large socket buffers a client that reads slowly looks the same.
 * </ol>
 */
final class AdmittedRequest implements AsyncListener {

    private static final Duration RECHECK = Duration.ofMillis(100);

    private final Permit permit;
    private volatile boolean left;
    private volatile CancellationToken.@Nullable Registration timer;

    AdmittedRequest(Permit permit) {
        this.permit = permit;
    }

    void leaveIfStalled(ResponseDeadline deadline, Extensions timers) {
        Duration remaining = deadline.remaining();
        if (!remaining.isPositive() && deadline.isWriting()) {
            leave(Permit.Outcome.IGNORED);
            return;
        }
        CancellationToken.Registration next = timers.scheduler().schedule(
                remaining.compareTo(RECHECK) > 0 ? remaining : RECHECK, () -> leaveIfStalled(deadline, timers));
        timer = next;
        if (left) { // Pairs with leave(): each writes its own field, and then reads the other's.
            next.close();
        }
    }

    /** The request's first dispatch has returned. */
    void endDispatch(HttpServletRequest request, HttpServletResponse response, Permit.Outcome outcome) {
        if (!request.isAsyncStarted() || Streams.isStream(request, response)) {
            leave(outcome);
            return;
        }
        try {
            request.getAsyncContext().addListener(this);
            Dispatches.onAbort(request, () -> leave(Permit.Outcome.FAILED));
        } catch (IllegalStateException resultCameMeanwhile) {
            leave(outcome);
        }
    }

    private void leave(Permit.Outcome outcome) {
        left = true;
        permit.release(outcome);
        if (timer instanceof CancellationToken.Registration armed) {
            armed.close();
        }
    }

    @Override
    public void onComplete(AsyncEvent event) {
        leave(Permit.Outcome.SUCCEEDED);
    }

    @Override
    public void onError(AsyncEvent event) {
        leave(Permit.Outcome.FAILED);
    }

    @Override
    public void onTimeout(AsyncEvent event) {
        leave(Permit.Outcome.FAILED);
    }

    @Override
    public void onStartAsync(AsyncEvent event) {
        event.getAsyncContext().addListener(this); // The server forgets its listeners at each new start.
    }
}
