package dev.coppice.internal.overload;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.adaptive.AutomaticCapacity;
import dev.coppice.internal.adaptive.QueueDetector;
import dev.coppice.internal.gate.GatePermit;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.util.Nanos;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.spi.Permit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The limit of one host or route. Until a queue is suspected behind it, it only counts its calls, and has no gate.
 *
 * <ol>
 *   <li>The calls that began without a permit are {@linkplain PermitGate#adopt adopted} by the gate, which reads their
 *       count under its lock when it begins to limit, and at the end of each.
 *   <li>A call that ends lowers the count and then reads {@link #adopting}. A trial does the reverse. So the gate
 *       never keeps a call that has ended.
 * </ol>
 */
final class AutomaticLimit {
    /** The low bits of {@link #calls} count those in flight without a permit, and the others all that began so. */
    private static final int BITS = 24;
    private static final long MASK = (1L << BITS) - 1;

    final String name;
    private final GateSnapshot.Kind kind;
    private final AutomaticGates gates;
    private final QueueDetector detector;
    private final AtomicLong calls = new AtomicLong();
    private volatile @Nullable Gated gated;
    private volatile boolean adopting;

    AutomaticLimit(GateSnapshot.Kind kind, String name, AutomaticGates gates) {
        this.kind = kind;
        this.name = name;
        this.gates = gates;
        this.detector = new QueueDetector(gates.clock.now());
    }

    /** Returns the gate at which calls have to take a permit, while they do. */
    @Nullable PermitGate gate() {
        return gated instanceof Gated own && own.capacity.isLimiting() ? own.gate : null;
    }

    int inFlight() {
        return gate() instanceof PermitGate gate ? gate.inUse() : withoutPermit();
    }

    private int withoutPermit() {
        return (int) (calls.get() & MASK);
    }

    /** Returns how many calls have ever begun. */
    long begun() {
        return (calls.get() >>> BITS) + (gated instanceof Gated own ? own.gate.granted() : 0);
    }

    boolean isPilingUp() {
        return detector.isPile(inFlight());
    }

    void noteCapped(long now) {
        detector.noteCapped(now);
    }

    /** Returns when it was last used, or the end of time if it must not be forgotten. */
    long lastUse() {
        return inFlight() > 0 || (gated instanceof Gated own && own.listed) ? Nanos.FOREVER : detector.lastUse();
    }

    /** Begins a call, which may take {@code allowed}, with a permit of the gate or without. */
    Call begin(@Nullable GatePermit permit, long allowed, long now) {
        return new Call(permit, permit == null ? (int) (calls.addAndGet((1L << BITS) + 1) & MASK) : 0, allowed, now);
    }

    /** Another gate has taken the queue over. */
    void giveWay(long now) {
        if (gated instanceof Gated own && own.capacity.isLimiting()) {
            update(own, () -> own.capacity.giveWay(now));
        }
    }

    private void beginTrial(QueueDetector.Trial trial, long now) {
        Gated own = gated instanceof Gated made ? made : makeGate();
        own.gate.runLocked(() -> {
            adopting = true;
            own.capacity.begin(trial, now);
        });
        update(own, () -> {});
    }

    private void update(Gated own, Runnable change) {
        own.gate.adopt(() -> {
            change.run();
            adopting = own.capacity.isLimiting();
            return adopting ? withoutPermit() : 0;
        });
    }

    private Gated makeGate() {
        Gated made;
        synchronized (this) {
            if (gated instanceof Gated first) {
                return first;
            }
            AutomaticCapacity capacity = new AutomaticCapacity(
                    detector, () -> requireNonNull(gated).gate.refusals().count(), gates.wallClockOffset);
            PermitGate gate = gates.newGate(kind, name, capacity);
            made = new Gated(gate, capacity, gates.list(gate));
            gated = made;
        }
        if (made.listed) {
            gates.announce(made.gate);
        }
        return made;
    }

    private record Gated(PermitGate gate, AutomaticCapacity capacity, boolean listed) {}

    /** One call. It must be ended once. */
    final class Call {
        final long startedAt;
        private final @Nullable GatePermit permit;
        private final int startedWith;
        private final long allowed;

        private Call(@Nullable GatePermit permit, int startedWith, long allowed, long startedAt) {
            this.permit = permit;
            this.startedWith = startedWith;
            this.allowed = allowed;
            this.startedAt = startedAt;
        }

        /**
         * Ends it.
         *
         * @param outcome {@code FAILED} only for a timeout
         * @param explained whether another gate accounts for most of its time
         */
        void end(Permit.Outcome outcome, boolean explained, long now) {
            if (permit != null) {
                permit.release(outcome);
                return;
            }
            long before = calls.getAndDecrement();
            if (adopting) {
                Gated own = requireNonNull(gated);
                update(own, () -> own.capacity.noteEarlierCall(now - startedAt, now));
            }
            if (outcome == Permit.Outcome.IGNORED) {
                return;
            }
            QueueDetector.Call call = new QueueDetector.Call(
                    startedWith, now - startedAt, allowed, outcome == Permit.Outcome.FAILED, explained);
            if (detector.observe(now, call, (int) (before & MASK), before >>> BITS) instanceof QueueDetector.Trial trial
                    && gate() == null) {
                beginTrial(trial, now);
            }
        }
    }
}
