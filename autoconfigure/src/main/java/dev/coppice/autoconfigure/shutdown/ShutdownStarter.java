package dev.coppice.autoconfigure.shutdown;

import dev.coppice.spi.ShutdownSequence;
import java.util.concurrent.TimeUnit;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.Ordered;

/** Starts the clock when the context begins to close, which is just after readiness has gone off. */
final class ShutdownStarter implements ApplicationListener<ContextClosedEvent>, Ordered {

    private final ShutdownSequence shutdown;
    private final ShutdownBudget budget;
    private final ApplicationContext context;
    private final MessageListeners listeners;

    ShutdownStarter(
            ShutdownSequence shutdown, ShutdownBudget budget, ApplicationContext context, MessageListeners listeners) {
        this.shutdown = shutdown;
        this.budget = budget;
        this.context = context;
        this.listeners = listeners;
    }

    @Override
    public void onApplicationEvent(ContextClosedEvent event) {
        if (event.getApplicationContext() != context) {
            return; // The management context's events arrive here too.
        }
        shutdown.begin(budget.total(), budget.cleanup(), budget.delay());
        listeners.stopEarly(shutdown);
        try {
            TimeUnit.NANOSECONDS.sleep(budget.delay().toNanos());
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        shutdown.endDelay();
    }

    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}
