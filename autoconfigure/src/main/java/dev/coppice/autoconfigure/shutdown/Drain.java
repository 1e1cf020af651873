package dev.coppice.autoconfigure.shutdown;

import dev.coppice.autoconfigure.ClosingStep;
import dev.coppice.spi.ShutdownSequence;

/**
 * Holds up the closing of the context until no tree is left. The runtime stays usable until its bean is destroyed,
 * unless the budget is spent.
 */
record Drain(ShutdownSequence shutdown, int phase) implements ClosingStep {

    @Override
    public void stop() {
        if (shutdown.hasBegun() && !shutdown.awaitQuiet()) {
            shutdown.finish();
        }
    }

    @Override
    public int getPhase() {
        return phase;
    }
}
