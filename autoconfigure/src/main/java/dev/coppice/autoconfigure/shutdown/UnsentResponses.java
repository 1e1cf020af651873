package dev.coppice.autoconfigure.shutdown;

import dev.coppice.spi.ShutdownSequence;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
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
    private static final String COUNTED = UnsentResponses.class.getName();

    private final LongAdder begun = new LongAdder();
    private final LongAdder sent = new LongAdder();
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
        while (unsent() > 0 && System.nanoTime() - end < 0) {
            LockSupport.parkNanos(this, POLL);
        }
    }

    /** Both counts only grow, and are read in this order, so zero means that there was a moment with none unsent. */
    long unsent() {
        long done = sent.sum();
        return begun.sum() - done;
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
            if (request.getNote(COUNTED) == null) { // An async request comes once for each dispatch.
                request.setNote(COUNTED, true);
                begun.increment();
            }
            getNext().invoke(request, response);
        }

        @Override
        public void log(Request request, Response response, long time) {
            if (request.getNote(COUNTED) != null) {
                request.removeNote(COUNTED);
                sent.increment();
            }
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
