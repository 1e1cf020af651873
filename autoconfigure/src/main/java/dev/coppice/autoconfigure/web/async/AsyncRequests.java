package dev.coppice.autoconfigure.web.async;

import dev.coppice.OverloadedException;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.shutdown.ClosingStep;
import dev.coppice.autoconfigure.web.response.Dispatches;
import dev.coppice.spi.Extensions;
import dev.coppice.spi.ShutdownSequence;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;

/**
 * Gives async requests, which are in no tree between their dispatches, a part in shutdown. An event stream is ended
 * when the server stops taking requests, so that its client reconnects elsewhere. Any other is waited for. If it
 * outlasts the drain it is dispatched, and so refused like any late request.
 */
public final class AsyncRequests implements ClosingStep {

    /** Just before the web server's graceful shutdown, which waits for them. */
    private static final int PHASE = DEFAULT_PHASE - 1023;

    private final TaskRuntime runtime;
    private final ShutdownSequence shutdown;
    private final BooleanSupplier graceful;
    private final Set<Open> open = ConcurrentHashMap.newKeySet();
    private volatile boolean stopping;

    /** Unless the server is {@code graceful}, nothing waits for a request, and one of MockMvc may never complete. */
    public AsyncRequests(TaskRuntime runtime, BooleanSupplier graceful) {
        this.runtime = runtime;
        this.shutdown = Extensions.of(runtime).shutdown();
        this.graceful = graceful;
    }

    /** Call it on the request's thread, at the end of a dispatch that has started async processing. */
    public void add(HttpServletRequest request, String name, boolean waitForStreams) {
        if (!graceful.getAsBoolean()) {
            return;
        }
        Open added;
        try {
            added = new Open(request, name, waitForStreams);
            added.context.addListener(added);
        } catch (IllegalStateException resultCameMeanwhile) {
            return;
        }
        Dispatches.onAbort(request, added::end);
        open.add(added);
        if (added.over.isDone()) {
            open.remove(added);
        } else if (stopping) { // Pairs with stop(): each writes its own field, and then reads the other's.
            added.windUp();
        }
    }

    @Override
    public void stop() {
        if (shutdown.hasBegun()) {
            stopping = true;
            open.forEach(Open::windUp);
        }
    }

    @Override
    public int getPhase() {
        return PHASE;
    }

    private final class Open implements AsyncListener {
        private final AsyncContext context;
        private final String name;
        private final boolean waitForStreams;
        private final boolean declaresEvents;
        private final @Nullable Runnable byItsEmitter;
        private final CompletableFuture<Boolean> over = new CompletableFuture<>();

        Open(HttpServletRequest request, String name, boolean waitForStreams) {
            this.context = request.getAsyncContext();
            this.name = name;
            this.waitForStreams = waitForStreams;
            this.declaresEvents = Streams.sendsEvents(request);
            this.byItsEmitter = (Runnable) request.getAttribute(Streams.ENDING);
        }

        @SuppressWarnings("FutureReturnValueIgnored") // Neither step can fail.
        void windUp() {
            if (!open.remove(this)) {
                return;
            }
            over.thenRun(shutdown.expect(name, () -> unlessOver(context::dispatch)));
            if (!waitForStreams) {
                unlessOver(this::endIfEventStream);
            }
        }

        /**
         * On another thread, because the ending waits for a write that is under way. An emitter must hear of it first,
         * or a sender and a completion callback that share a lock would deadlock. Its last dispatch is a root, so the
         * report counts it; for any other stream, the task is.
         */
        private void endIfEventStream() {
            ServletResponse response = context.getResponse();
            if (!declaresEvents && !Streams.sendsEvents(response)) {
                return;
            }
            if (byItsEmitter != null) {
                Thread.startVirtualThread(() -> end(response, byItsEmitter));
                return;
            }
            try {
                runtime.spawnRoot(name, () -> end(response, context::complete));
            } catch (OverloadedException pastTheDrain) {
                // It is being dispatched.
            }
        }

        private void end(ServletResponse response, Runnable ending) {
            unlessOver(() -> {
                if (response.getContentType() == null) { // Without it, a browser would not reconnect.
                    response.setContentType(MediaType.TEXT_EVENT_STREAM_VALUE);
                }
                ending.run();
            });
        }

        private void unlessOver(Runnable step) {
            try {
                if (!over.isDone()) {
                    step.run();
                }
            } catch (IllegalStateException endedMeanwhile) {
                // The servlet API has no way to ask first.
            }
        }

        @Override
        public void onComplete(AsyncEvent event) {
            end();
        }

        void end() {
            over.complete(true);
            open.remove(this);
        }

        @Override
        public void onStartAsync(AsyncEvent event) {
            onComplete(event); // The dispatch that starts again adds it again.
        }

        @Override
        public void onError(AsyncEvent event) {
            // It completes afterwards.
        }

        @Override
        public void onTimeout(AsyncEvent event) {
            // It completes afterwards.
        }
    }
}
