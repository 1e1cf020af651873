package dev.coppice.autoconfigure.web;

import dev.coppice.internal.timer.Timers;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;

/**
 * A request's place at its {@link Admission}, which is given back once, by the first of these:
 *
 * <ol>
 *   <li>The request ends. An async one ends when it completes, but an event stream with its first dispatch.
 *   <li>Its deadline passes while the client is not reading. The write is left to the server's own timeout, because
 *       behind large socket buffers a client that reads slowly looks the same.
 * </ol>
 */
final class AdmittedRequest implements AsyncListener {

    /** The attribute of a request that is known to be one, though its content type may not be set yet. */
    static final String EVENT_STREAM = AdmittedRequest.class.getName() + ".eventStream";

    private static final long RECHECK = TimeUnit.MILLISECONDS.toNanos(100);

    private final Admission admission;
    private final AtomicBoolean left = new AtomicBoolean();
    private volatile Timers.@Nullable Timer timer;

    AdmittedRequest(Admission admission) {
        this.admission = admission;
    }

    void leaveIfStalled(ResponseDeadline deadline, Timers clock) {
        long now = clock.now();
        long due = deadline.due();
        if (due <= now && deadline.isWriting()) {
            leave();
            return;
        }
        Timers.Timer next = clock.schedule(Math.max(due, now + RECHECK), () -> leaveIfStalled(deadline, clock));
        timer = next;
        if (left.get()) { // Pairs with leave(): each writes its own field, and then reads the other's.
            next.cancel();
        }
    }

    /** The request's first dispatch has returned. */
    void endDispatch(HttpServletRequest request, HttpServletResponse response) {
        if (!request.isAsyncStarted() || isEventStream(request, response)) {
            leave();
            return;
        }
        try {
            request.getAsyncContext().addListener(this);
        } catch (IllegalStateException resultCameMeanwhile) {
            leave();
        }
    }

    private static boolean isEventStream(HttpServletRequest request, HttpServletResponse response) {
        return request.getAttribute(EVENT_STREAM) != null
                || String.valueOf(response.getContentType()).startsWith(MediaType.TEXT_EVENT_STREAM_VALUE);
    }

    private void leave() {
        if (left.compareAndSet(false, true)) {
            admission.leave();
            if (timer instanceof Timers.Timer armed) {
                armed.cancel();
            }
        }
    }

    @Override
    public void onComplete(AsyncEvent event) {
        leave();
    }

    @Override
    public void onError(AsyncEvent event) {
        leave();
    }

    @Override
    public void onTimeout(AsyncEvent event) {
        leave();
    }

    @Override
    public void onStartAsync(AsyncEvent event) {
        event.getAsyncContext().addListener(this); // The server forgets its listeners at each new start.
    }
}
