package dev.coppice.internal.overload;

import dev.coppice.internal.gate.Capacity;
import dev.coppice.internal.gate.GateLabel;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.timer.Timers;
import dev.coppice.snapshot.GateSnapshot;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Makes the gates of {@link AutomaticLimit}s, and lists the first few of each kind for the endpoint and the meters. */
final class AutomaticGates {
    private static final int MAX_LISTED = 32;

    final Timers clock;
    final long wallClockOffset;
    private final long startedAt;
    private final Consumer<PermitGate> listener;
    private final List<PermitGate> listed = new CopyOnWriteArrayList<>();

    AutomaticGates(Timers clock, long wallClockOffset, Consumer<PermitGate> listener) {
        this.clock = clock;
        this.wallClockOffset = wallClockOffset;
        this.startedAt = clock.now();
        this.listener = listener;
    }

    PermitGate newGate(GateSnapshot.Kind kind, String name, Capacity capacity) {
        String remedy = kind == GateSnapshot.Kind.HOST
                ? "Its latency rises with the calls in flight. Give it more capacity, or enlarge the client's pool."
                : "Its requests queue at something that has no gate, such as a lock, an executor or a pool. "
                        + "/actuator/runtime/tasks shows where they wait.";
        PermitGate gate = SheddingPolicy.newGate(new GateLabel(kind, name, remedy), capacity, Integer.MAX_VALUE, clock);
        SheddingPolicy.of(gate).detector.noteUse(startedAt);
        return gate;
    }

    /** Returns false if there is no room for it. */
    synchronized boolean list(PermitGate gate) {
        return listed.stream().filter(other -> other.kind() == gate.kind()).count() < MAX_LISTED && listed.add(gate);
    }

    void announce(PermitGate gate) {
        listener.accept(gate);
    }

    List<PermitGate> listed() {
        return listed;
    }
}
