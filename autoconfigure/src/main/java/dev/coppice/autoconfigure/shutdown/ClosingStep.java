package dev.coppice.autoconfigure.shutdown;

import org.springframework.context.SmartLifecycle;

/**
 * What is done at one phase of the context's closing. It has nothing to start, and counts as always running, so that it
 * is asked even if the context was stopped before it is closed. It is asked for a mere stop too, and must do nothing.
 */
public interface ClosingStep extends SmartLifecycle {

    @Override
    default void start() {}

    @Override
    default boolean isRunning() {
        return true;
    }

    @Override
    default boolean isPauseable() {
        return false;
    }
}
