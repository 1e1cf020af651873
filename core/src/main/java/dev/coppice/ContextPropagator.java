package dev.coppice;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.Propagators;

/** Carries thread-bound context, such as a trace or a logging context, from a spawner to its task. */
@FunctionalInterface
public interface ContextPropagator {

    /** Called on the spawning thread. It should copy what is mutable, so that a task's changes stay its own. */
    Snapshot capture();

    /** Returns a propagator that restores this one's context and then {@code next}'s, and undoes them in reverse. */
    default ContextPropagator andThen(ContextPropagator next) {
        return new Propagators(this, requireNonNull(next, "next"));
    }

    /** The context of one spawner at one moment. */
    @FunctionalInterface
    interface Snapshot {

        /** Called on the task's thread before its body. The result is closed afterwards, and undoes the change. */
        AutoCloseable restore();
    }
}
