package dev.coppice.internal.gate;

import dev.coppice.snapshot.GateSnapshot;
import org.jspecify.annotations.Nullable;

/** What a gate is called, what to change if it is too tight and, if somebody chooses its permits, where. */
public record GateLabel(GateSnapshot.Kind kind, String name, String remedy, @Nullable String property) {

    public GateLabel(GateSnapshot.Kind kind, String name, String remedy) {
        this(kind, name, remedy, null);
    }

    Bound.Kind boundKind() {
        return switch (kind) {
            case LIMIT -> Bound.Kind.LIMIT;
            case POOL -> Bound.Kind.POOL;
            case ADMISSION -> Bound.Kind.ADMISSION;
            case CONNECTIONS -> Bound.Kind.CONNECTION;
            case CPU -> Bound.Kind.CPU;
            case HOST -> Bound.Kind.HOST;
            case ROUTE -> Bound.Kind.ROUTE;
            case HEAP -> Bound.Kind.HEAP;
        };
    }
}
