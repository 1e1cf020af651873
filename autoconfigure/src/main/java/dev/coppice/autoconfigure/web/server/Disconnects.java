package dev.coppice.autoconfigure.web.server;

import dev.coppice.RootScope;
import dev.coppice.internal.util.ThrottledLog;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Cancels the requests whose clients have gone. No server tells a blocking handler, so one thread asks. It stops
 * asking once the status has been sent, since a client that has its answer may leave. An async request is
 * watched until it has its result.
 */
public final class Disconnects implements AutoCloseable {

    /** What nginx logs for a client that has left. */
    public static final int STATUS = 499;

    private static final String WATCH = Disconnects.class.getName();
    private static final String GONE = WATCH + ".gone";
    private static final long PERIOD_MILLIS = 100;

    private final Set<Watch> watched = ConcurrentHashMap.newKeySet();
    private final ThrottledLog log = new ThrottledLog(LogFactory.getLog("dev.coppice.web")::warn);
    private volatile @Nullable Connections connections;
    private @Nullable ScheduledExecutorService thread;

    @SuppressWarnings("FutureReturnValueIgnored") // It ends with the executor.
    synchronized void start(Connections ofServer) {
        if (thread == null) { // A server can be restarted.
            thread = Executors.newSingleThreadScheduledExecutor(
                    Thread.ofPlatform().daemon().name("coppice-disconnects").factory());
            thread.scheduleWithFixedDelay(
                    () -> watched.forEach(Watch::check), PERIOD_MILLIS, PERIOD_MILLIS, TimeUnit.MILLISECONDS);
            connections = ofServer;
        }
    }

    /** Returns null if the request's connection cannot be watched. Close the result before the request ends. */
    public @Nullable Watch watch(HttpServletRequest request, HttpServletResponse response, RootScope root) {
        Connections.Probe probe = connections instanceof Connections ofServer ? ofServer.probe(request) : null;
        if (probe == null) {
            return null;
        }
        Watch watch = new Watch(probe, response, root);
        request.setAttribute(WATCH, watch);
        watched.add(watch);
        return watch;
    }

    public static boolean hasCancelled(ServletRequest request) {
        return request.getAttribute(GONE) != null || (request.getAttribute(WATCH) instanceof Watch watch && watch.gone);
    }

    /** The request was cancelled between two dispatches. */
    public static void noteGone(ServletRequest request) {
        request.setAttribute(GONE, true);
    }

    @Override
    public synchronized void close() {
        if (thread != null) {
            thread.shutdown(); // An interrupt could close a connection.
            thread = null;
        }
    }

    /** Its lock keeps a probe from the connection once that is the server's again. */
    public final class Watch implements AutoCloseable {
        private final Connections.Probe probe;
        private final HttpServletResponse response;
        private final RootScope root;
        private volatile boolean gone;
        private volatile @Nullable Runnable abandonAsync;
        private boolean seen;
        private boolean closed;

        private Watch(Connections.Probe probe, HttpServletResponse response, RootScope root) {
            this.probe = probe;
            this.response = response;
            this.root = root;
        }

        private void check() {
            if (gone || findsGone()) {
                gone = true;
                root.abandon(); // Each time, since an all-or-nothing request can be cut only at some moments.
                if (abandonAsync instanceof Runnable abandon) {
                    abandon.run();
                }
            }
        }

        /** The dispatch has returned, and {@code abandon} cuts what is left of the request. */
        public void continueAsync(Runnable abandon) {
            abandonAsync = abandon;
        }

        /** A response with a length may be whole while its work goes on. */
        private boolean mayBeAnswered() {
            return response.isCommitted() && (abandonAsync == null || response.containsHeader("Content-Length"));
        }

        private synchronized boolean findsGone() {
            if (!seen) { // So a quick request is never probed.
                seen = true;
                return false;
            }
            try {
                // The second look is for a client that has read all of a response, and left, since the first.
                return !closed && !mayBeAnswered() && probe.isGone() && !mayBeAnswered();
            } catch (IOException | RuntimeException failure) {
                log.warn(() -> "Could not tell whether the client of " + root.name() + " has gone.", failure);
                close();
                return false;
            }
        }

        @Override
        public synchronized void close() {
            closed = true;
            watched.remove(this);
        }
    }
}
