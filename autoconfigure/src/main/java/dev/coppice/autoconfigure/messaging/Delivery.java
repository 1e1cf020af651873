package dev.coppice.autoconfigure.messaging;

import dev.coppice.Action;
import dev.coppice.CancelCause;
import dev.coppice.RootScope;
import dev.coppice.autoconfigure.propagation.CallContext;
import dev.coppice.autoconfigure.shutdown.ShutdownErrors;
import dev.coppice.internal.util.Causes;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One call of a listener, as a root. Every container takes a normal return for success, so a delivery that a
 * cancellation has cut always throws, unless the listener's own error handler has taken it.
 */
public final class Delivery {

    private static final ScopedValue<Delivery> CURRENT = ScopedValue.newInstance();
    private static final Duration NO_DEADLINE = ChronoUnit.FOREVER.getDuration();

    private final Deliveries listener;
    private final RootScope root;
    private final @Nullable Duration timeout;
    private volatile @Nullable Caller tree;
    private volatile boolean redeliverable;
    private volatile boolean givenToHandler;
    private boolean timedOut;
    private final CompletableFuture<Boolean> succeeded = new CompletableFuture<>();

    Delivery(Deliveries listener, RootScope root, @Nullable Duration timeout, boolean redeliverable) {
        this.listener = listener;
        this.root = timeout == null ? root : root.timeout(timeout);
        this.timeout = timeout;
        this.redeliverable = redeliverable;
    }

    /** The error handler that the listener's annotation names now decides what becomes of this thread's message. */
    static void giveToHandler() {
        if (CURRENT.isBound()) {
            CURRENT.get().givenToHandler = true;
        }
    }

    /** With {@code accept}, gives it the priority and tenant that all of its messages carry. Call it before it runs. */
    public <T> Delivery withContextOf(Iterable<T> messages, Function<T, @Nullable String> header) {
        if (listener.acceptsContext) {
            Set<@Nullable String> contexts = new HashSet<>();
            messages.forEach(message -> contexts.add(header.apply(message)));
            if (contexts.size() == 1 && CallContext.parse(contexts.iterator().next()) instanceof CallContext context) {
                context.applyTo(root);
            }
        }
        return this;
    }

    /**
     * Runs it, and leaves the thread's interrupt flag clear if a deadline or shutdown has cancelled it.
     *
     * @throws HandedBackException if shutdown has cut or refused it, and its message goes back
     */
    public <X extends Throwable> void run(Action<X> work) throws X {
        try {
            ScopedValue.where(CURRENT, this).<Delivery, X>call(() -> {
                root.<X>run(_ -> runInTheRoot(work));
                return this;
            });
        } catch (Exception failure) {
            if (tree != null || redeliverable) {
                conclude(failure);
                throw failure;
            }
            listener.stopContainer();
            work.run(); // The runtime has closed, and this message has no other chance.
        }
        conclude(null);
        if (!givenToHandler || cut() == null) { // Without a handler, a cut would have thrown.
            succeeded.complete(true);
        }
    }

    private <X extends Throwable> void runInTheRoot(Action<X> work) throws X {
        tree = Objects.requireNonNull(Caller.current());
        work.run();
        if (cut() instanceof Cancellation swallowed && !givenToHandler) {
            throw swallowed.asException();
        }
    }

    /** A cancellation that has stopped nothing leaves the work whole. */
    private @Nullable Cancellation cut() {
        return cancellation() instanceof Cancellation found && found.hasStoppedWork() ? found : null;
    }

    private @Nullable Cancellation cancellation() {
        return tree instanceof Caller caller ? caller.pendingCancellation() : null;
    }

    private void conclude(@Nullable Exception failure) {
        CancelCause cause = cancellation() instanceof Cancellation found ? found.cause() : null;
        if (cause == CancelCause.DEADLINE || cause == CancelCause.SHUTDOWN) {
            Thread.interrupted(); // The listener may have set it again, and a consumer would spin on it.
        }
        timedOut = cause == CancelCause.DEADLINE && (failure != null || givenToHandler);
        if (timedOut) {
            listener.logTimeout();
        }
        if (redeliverable && listener.isShuttingDown() && isCutByShutdown(cause, failure)) {
            listener.stopContainer();
            throw new HandedBackException(listener.id, failure);
        }
    }

    /**
     * The cause alone misses a shutdown that follows a deadline, or that cancels a job which the delivery waited for.
     * The root alone misses a delivery inside another task, which shutdown cancels with that task.
     */
    private boolean isCutByShutdown(@Nullable CancelCause cause, @Nullable Exception failure) {
        return cause == CancelCause.SHUTDOWN || !root.spareAtShutdown()
                || Causes.find(failure, ShutdownErrors::isShutdown) != null;
    }

    /** Returns true if it has been cut, and so will throw. Any thread may ask. */
    public boolean isCut() {
        return !givenToHandler && cut() != null;
    }

    /** Returns true if it has been run, and its deadline has made it fail. */
    public boolean timedOut() {
        return timedOut;
    }

    /**
     * Runs the listener's own acknowledgment of its message, after which the delivery is not cut. If it is cancelled
     * already, that waits until it has succeeded, which it may never do. Any thread may call this.
     */
    public void acknowledge(Runnable acknowledgment) {
        boolean late = false;
        if (timeout != null && redeliverable && tree instanceof Caller caller) {
            caller.extendTimeout(() -> NO_DEADLINE);
            late = caller.age().compareTo(timeout) >= 0; // The timer may have looked before that.
        }
        if (givenToHandler || (!late && cancellation() == null && root.spareAtShutdown())) {
            redeliverable = false;
            acknowledgment.run();
        } else {
            var _ = succeeded.thenRun(acknowledgment);
        }
    }
}
