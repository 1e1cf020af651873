package dev.coppice.autoconfigure.shutdown;

import dev.coppice.spi.ShutdownSequence;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.context.Lifecycle;
import org.springframework.context.Phased;
import org.springframework.context.support.DefaultLifecycleProcessor;

/**
 * Hands each phase the time that is left, where Spring would start its timeout afresh. Spring reads the timeout after
 * it has asked a phase's members to stop, so each phase gets a last member that sets it.
 */
final class BudgetedLifecycleProcessor extends DefaultLifecycleProcessor {

    /** Even with nothing left, a bean that stops promptly on another thread is waited for. */
    private static final long LEAST_MILLIS = 50;

    private final ShutdownSequence shutdown;
    private final MessageListeners listeners;

    BudgetedLifecycleProcessor(ShutdownSequence shutdown, MessageListeners listeners) {
        this.listeners = listeners;
        this.shutdown = shutdown;
    }

    @Override
    protected Map<String, Lifecycle> getLifecycleBeans() {
        Map<String, Lifecycle> beans = new LinkedHashMap<>(super.getLifecycleBeans());
        if (shutdown.hasBegun()) {
            listeners.standIn(beans, this::getPhase, shutdown);
            for (int phase : beans.values().stream().map(this::getPhase).distinct().toList()) {
                beans.put("coppiceTimekeeper#" + phase, new Timekeeper(phase));
            }
        }
        return beans;
    }

    private final class Timekeeper implements Lifecycle, Phased {
        private final int phase;

        Timekeeper(int phase) {
            this.phase = phase;
        }

        @Override
        public void start() {
            // It exists only while the context closes.
        }

        @Override
        public void stop() {
            setTimeoutPerShutdownPhase(Math.max(LEAST_MILLIS, shutdown.remaining().toMillis()));
        }

        @Override
        public boolean isRunning() {
            return true;
        }

        @Override
        public int getPhase() {
            return phase;
        }
    }
}
