package dev.coppice.autoconfigure.messaging;

import dev.coppice.Action;
import dev.coppice.CancelCause;
import dev.coppice.RootScope;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.Causes;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import dev.coppice.spi.Extensions;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;

/** Runs one listener's deliveries, each as a root. */
public final class Deliveries {

    private final TaskRuntime runtime;
    private final String id;
    private final Duration timeout;
    private final SmartLifecycle container;

    Deliveries(TaskRuntime runtime, String id, Duration timeout, SmartLifecycle container) {
        this.runtime = runtime;
        this.id = id;
        this.timeout = timeout;
        this.container = container;
    }

    /**
     * Runs one, and leaves the thread's interrupt flag clear if a deadline or shutdown has cancelled it.
     *
     * @throws HandedBackException if shutdown has cancelled it, even if the listener has swallowed that
     */
    public <X extends Throwable> void run(Action<X> delivery) throws X {
        RootScope root = runtime.rootScope(RootScope.MESSAGE, id);
        if (timeout.isPositive()) {
            root.timeout(timeout);
        }
        AtomicReference<@Nullable Caller> tree = new AtomicReference<>();
        try {
            root.<X>run(_ -> {
                tree.setPlain(Caller.current());
                delivery.run();
            });
        } catch (Exception failure) {
            conclude(tree.getPlain(), failure);
            throw failure;
        }
        conclude(tree.getPlain(), null);
    }

    private void conclude(@Nullable Caller tree, @Nullable Exception failure) {
        CancelCause cause = tree != null && tree.cancellation() instanceof Cancellation cut ? cut.cause() : null;
        if (cause == CancelCause.DEADLINE || cause == CancelCause.SHUTDOWN) {
            Thread.interrupted(); // The listener may have set it again, and a consumer would spin on it.
        }
        if (cause == CancelCause.SHUTDOWN || (failure != null && Extensions.of(runtime).shutdown().hasBegun()
                && Causes.find(failure, Causes::isShutdown) != null)) {
            if (container.isRunning()) { // The runtime was shut down by hand, and would refuse every message.
                Thread.startVirtualThread(container::stop);
            }
            throw new HandedBackException(id, failure);
        }
    }
}
