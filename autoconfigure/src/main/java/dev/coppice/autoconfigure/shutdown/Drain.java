package dev.coppice.autoconfigure.shutdown;

import dev.coppice.RootScope;
import dev.coppice.spi.ShutdownSequence;

/**
 * Holds up the closing of the context until no tree is left. The runtime stays usable until its bean is destroyed,
 * unless the budget is spent.
 */
record Drain(ShutdownSequence shutdown, MessageListeners listeners, int phase) implements ClosingStep {

    /** After the web server has stopped, and before the thread pools and clients that tasks may need. */
    static final int AFTER_WEB_SERVER = DEFAULT_PHASE - 2100;

    @Override
    public void stop() {
        if (shutdown.hasBegun() && !awaitQuiet()) {
            shutdown.finish();
        }
    }

    /** A listener that stops in a later phase may never be idle until then. */
    private boolean awaitQuiet() {
        return (phase == AFTER_WEB_SERVER && listeners.anyStopsLater())
                ? shutdown.awaitQuietApartFrom(RootScope.MESSAGE) : shutdown.awaitQuiet();
    }

    @Override
    public int getPhase() {
        return phase;
    }
}
