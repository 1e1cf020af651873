package dev.coppice.internal;

import dev.coppice.ContextPropagator;
import dev.coppice.internal.util.Bodies;

/** Two propagators as one: {@code inner} is restored after {@code outer}, and undone before it. */
public record Propagators(ContextPropagator outer, ContextPropagator inner) implements ContextPropagator {

    @Override
    @SuppressWarnings("try") // The resources are there only to be closed.
    public Snapshot capture() {
        Snapshot first = outer.capture();
        Snapshot second = inner.capture();
        return () -> {
            AutoCloseable undoFirst = first.restore();
            AutoCloseable undoSecond;
            try {
                undoSecond = second.restore();
            } catch (RuntimeException | Error failure) {
                try (undoFirst) {
                    throw failure;
                } catch (Exception thrown) {
                    throw Bodies.<RuntimeException>rethrow(thrown);
                }
            }
            return () -> {
                try (undoFirst) {
                    undoSecond.close();
                }
            };
        };
    }
}
