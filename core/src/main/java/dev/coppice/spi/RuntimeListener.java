package dev.coppice.spi;

import dev.coppice.Task;
import dev.coppice.snapshot.GateSnapshot;
import java.time.Duration;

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
}
