package dev.coppice.internal.gate;

import dev.coppice.Priority;
import dev.coppice.internal.overload.SheddingPolicy;
import dev.coppice.internal.tree.Root;
import dev.coppice.internal.util.Nanos;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.spi.Permit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** A gate with one permit, which is held while the queue forms. */
public abstract class QueueFixture {
    protected static final GateLabel LABEL = new GateLabel(GateSnapshot.Kind.LIMIT, "gate", "");

    protected final AtomicLong now = new AtomicLong();
    protected final List<String> served = new ArrayList<>();
    protected final List<String> refused = new ArrayList<>();
    protected PermitGate gate = SheddingPolicy.newGate(LABEL, new Capacity.Fixed(1), 1000, new SetClock(now));
    private Permit held;

    protected static Root tree(Priority priority, String tenant) {
        return TestRoots.request(priority, tenant);
    }

    protected static Root tree() {
        return tree(Priority.NORMAL, null);
    }

    protected void join(String name, Root tree) {
        join(name, TestRoots.ask(tree, gate, Nanos.FOREVER), Waiter.Mode.WAIT_IF_ROOM);
    }

    protected void join(String name, PermitRequest request, Waiter.Mode mode) {
        gate.join(new Waiter(request, Nanos.FOREVER) {
            @Override
            protected void wake() {
                (permit() == null ? refused : served).add(name);
                held = permit() == null ? held : permit();
            }
        }, mode);
    }

    protected String serveAll() {
        while (gate.inUse() > 0) {
            held.release(Permit.Outcome.SUCCEEDED);
        }
        return String.join(" ", served);
    }
}
