package dev.coppice.autoconfigure.shutdown;

import dev.coppice.spi.ShutdownSequence;
import org.springframework.context.SmartLifecycle;

/**
 * Holds up the closing of the context until no tree is left. It counts as always running, so that it is asked even if
 * the context was stopped before it is closed; and it does nothing for a mere stop. The runtime stays usable until its
 * bean is destroyed, unless the budget is spent.
 */
record Drain(ShutdownSequence shutdown, int phase) implements SmartLifecycle {

    @Override
    public void start() {
        // The runtime runs from its creation.
    }

    @Override
    public void stop() {
        if (shutdown.hasBegun() && !shutdown.awaitQuiet()) {
            shutdown.finish();
        }
    }

    @Override
    public boolean isRunning() {
        return true;
    }

    @Override
    public boolean isPauseable() {
        return false;
    }

    @Override
    public int getPhase() {
        return phase;
    }
}
