package dev.coppice.spi;

import dev.coppice.Task;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.snapshot.RootProfile;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Hears of what a runtime does, to keep meters of it. Implement what you need: later releases may add methods. None may
 * block. What already exists when the listener is added is announced then, and anything may be announced twice.
 */
public interface RuntimeListener {

    /** A task has ended, and its joiners do not know yet. */
    default void taskEnded(String name, Task.State outcome, Duration age) {}

    /** There is a named channel. */
    default void channelAdded(String name) {}

    /** There is a gate. */
    default void gateAdded(GateSnapshot.Kind kind, String name) {}

    /** Root scopes of this kind are being counted. */
    default void rootKindAdded(String kind) {}

    /** An all-or-nothing root of this kind was cut after an effect. */
    default void cutAfterEffect(String kind) {}

    /** Roots of this kind and name have a {@link RootProfile}. */
    default void profileAdded(String kind, String name) {}

    /** That profile has a {@link RootProfile.Wait} of this kind and subject. */
    default void profileWaitAdded(String kind, String name, String waitKind, @Nullable String subject) {}

    /**
     * The calling thread's task or scope has waited at a gate for 10 ms or more, with or without success. A pool's task
     * is told of when it has started.
     *
     * @param kind as in a {@link RootProfile.Wait}
     */
    default void waited(String kind, String gate, Duration time) {}
}
