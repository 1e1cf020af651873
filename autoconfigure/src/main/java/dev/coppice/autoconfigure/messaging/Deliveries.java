package dev.coppice.autoconfigure.messaging;

import dev.coppice.RootScope;
import dev.coppice.TaskRuntime;
import dev.coppice.internal.util.ThrottledLog;
import dev.coppice.spi.Extensions;
import dev.coppice.spi.ShutdownSequence;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.LogFactory;

/** One listener: what its {@linkplain Delivery deliveries} have in common. */
public final class Deliveries {

    private static final String CATEGORY = "dev.coppice.messaging";

    final String id;
    final boolean acceptsContext;
    private final TaskRuntime runtime;
    private final ShutdownSequence shutdown;
    private final Duration timeout;
    private final Runnable stopContainer;
    private final ThrottledLog log = new ThrottledLog(LogFactory.getLog(CATEGORY)::warn);
    private final AtomicBoolean explained = new AtomicBoolean();

    /** With a {@code timeout} of zero there is no deadline. */
    public Deliveries(TaskRuntime runtime, String id, Duration timeout, boolean acceptsContext,
            Runnable stopContainer) {
        this.acceptsContext = acceptsContext;
        this.runtime = runtime;
        this.shutdown = Extensions.of(runtime).shutdown();
        this.id = id;
        this.timeout = timeout;
        this.stopContainer = stopContainer;
    }

    public boolean haveADeadline() {
        return timeout.isPositive();
    }

    /**
     * Returns one whose message goes back to the broker if it fails.
     *
     * @param withDeadline false for a later attempt at a message that would otherwise be dropped, or come for ever
     */
    public Delivery redeliverable(boolean withDeadline) {
        return new Delivery(this, runtime.rootScope(RootScope.MESSAGE, id),
                withDeadline && haveADeadline() ? timeout : null, true);
    }

    /**
     * Returns one whose message could be lost if it were cut. It has no deadline, and all of a shutdown's budget.
     *
     * @param reason why that is, to tell a user who has set a timeout
     */
    public Delivery notRedeliverable(String reason) {
        if (haveADeadline() && !explained.getAndSet(true)) {
            LogFactory.getLog(CATEGORY).warn("The listener '" + id + "' has a timeout, but runs without a deadline: "
                    + reason + ", so a message that is cut could be lost.");
        }
        RootScope root = runtime.rootScope(RootScope.MESSAGE, id);
        root.spareAtShutdown();
        return new Delivery(this, root, null, false);
    }

    void logTimeout() {
        log.warn(() -> "A delivery of '" + id + "' was cancelled at its deadline of " + timeout.toMillis()
                + " ms, and counts as failed. If its work is only slow, raise the listener's timeout.", null);
    }

    boolean isShuttingDown() {
        return shutdown.hasBegun();
    }

    /** For a runtime that was shut down by hand, and would refuse every message. */
    void stopContainer() {
        stopContainer.run();
    }
}
