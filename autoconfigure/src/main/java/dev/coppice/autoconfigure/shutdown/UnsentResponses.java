package dev.coppice.autoconfigure.shutdown;

import dev.coppice.spi.ShutdownSequence;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.catalina.AccessLog;
import org.apache.catalina.Valve;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;

/**
 * Keeps Tomcat from closing a connection whose response is still in its buffer. Boot's graceful shutdown ends when the
 * last servlet has returned, and Tomcat writes only after that. The one thing that it calls later is an access log.
 */
final class UnsentResponses implements ClosingStep {

    /** After the graceful shutdown, and before the web server stops. */
    private static final int PHASE = DEFAULT_PHASE - 2000;

    private static final long PATIENCE = TimeUnit.SECONDS.toNanos(1);
    private static final long POLL = TimeUnit.MILLISECONDS.toNanos(1);

    private final Set<Request> unsent = ConcurrentHashMap.newKeySet();
    private final ShutdownSequence shutdown;

    UnsentResponses(ShutdownSequence shutdown) {
        this.shutdown = shutdown;
    }

    /** For a context. An engine's valve would also see requests that Tomcat never logs. */
    Valve newValve() {
        return new Tracker();
    }

    @Override
    public void stop() {
        long end = System.nanoTime() + (shutdown.hasBegun() ? Math.min(PATIENCE, shutdown.remaining().toNanos()) : 0);
        while (!unsent.isEmpty() && System.nanoTime() - end < 0) {
            LockSupport.parkNanos(this, POLL);
        }
    }

    @Override
    public int getPhase() {
        return PHASE;
    }

    private final class Tracker extends ValveBase implements AccessLog {

        Tracker() {
            super(true);
        }

        @Override
        public void invoke(Request request, Response response) throws IOException, ServletException {
            unsent.add(request);
            getNext().invoke(request, response);
        }

        @Override
        public void log(Request request, Response response, long time) {
            unsent.remove(request);
        }

        @Override
        public void setRequestAttributesEnabled(boolean enabled) {
            // Nothing is logged.
        }

        @Override
        public boolean getRequestAttributesEnabled() {
            return false;
        }
    }
}
