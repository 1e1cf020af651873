package dev.coppice.spi;

import dev.coppice.TaskRuntime;
import dev.coppice.snapshot.Finding;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Where an integration plugs into a runtime. Inbound work uses {@link TaskRuntime#rootScope}, and outbound calls
 * {@link Caller}. Thread-safe.
 */
public interface Extensions {

    /**
     * Returns the extensions of {@code runtime}.
     *
     * @throws IllegalArgumentException if it has none, as a mock does not
     */
    static Extensions of(TaskRuntime runtime) {
        if (runtime.extensions() instanceof Extensions extensions) {
            return extensions;
        }
        throw new IllegalArgumentException("Coppice needs a TaskRuntime from TaskRuntime.builder(), or one that "
                + "delegates to it. This " + runtime.getClass().getName() + " has no extensions().");
    }

    /**
     * Adds an admission gate, for as long as the runtime lives.
     *
     * @param property what sets the permits, for a finding's remedy
     * @throws IllegalArgumentException unless {@code permits} is between 1 and 1,000,000
     */
    Gate addGate(String name, int permits, String property);

    /**
     * Adds a gate in front of a pool of connections, for as long as the runtime lives.
     *
     * @param ordered see {@link ConnectionGate#setOrdered}
     */
    ConnectionGate addConnectionGate(String name, boolean ordered);

    /** Adds a source of findings. It is asked each second and for each snapshot, so it must be quick. */
    void addFindings(Supplier<List<Finding>> source);

    /** Lets an operator change an integration's settings. */
    void addTunable(Tunable tunable);

    /** Adds a listener. */
    void addListener(RuntimeListener listener);

    /** Wraps each call of the named limit, in place of an earlier decorator. Call it before the limit is in use. */
    void decorate(String limit, LimitDecorator decorator);

    /** Puts the named limit under a share, of one permit at first. Later calls answer the same share. */
    LimitShare share(String limit);

    /** Wraps the tasks that start from now on, inside the wrappers that were added earlier. */
    void wrapTasks(TaskWrapper wrapper);

    /** Decorates the tasks that are spawned from now on, on their spawners' threads, and outside all wrappers. */
    void decorateTasks(UnaryOperator<Runnable> decorator);

    /** Adds to what the runtime knows of where an interrupt is safe. The first rule with a verdict applies. */
    void addInterruptRule(InterruptRule rule);

    /** The steps of the runtime's shutdown. */
    ShutdownSequence shutdown();

    /** Returns what the endpoints, the health indicator and the meters read. */
    Diagnostics diagnostics();

    /** Returns the runtime's threads and timer, for an integration's own use. */
    RuntimeScheduler scheduler();
}
