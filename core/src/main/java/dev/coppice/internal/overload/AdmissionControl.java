package dev.coppice.internal.overload;

import static java.util.Objects.requireNonNull;

import dev.coppice.RootScope;
import dev.coppice.internal.adaptive.AdaptiveCapacity;
import dev.coppice.internal.adaptive.AutomaticCapacity;
import dev.coppice.internal.gate.GateLabel;
import dev.coppice.internal.gate.GatePermit;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.thread.Effects;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.tree.AdmissionPolicy;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.Root;
import dev.coppice.internal.tree.TreeContext;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@link RootScope#admit} does. Until its first use it has no thread, gate or listener. */
public final class AdmissionControl implements AdmissionPolicy {
    /** So that requests seldom write to the same field. */
    private static final long USE_PRECISION = TimeUnit.SECONDS.toNanos(1);

    private final TreeContext context;
    private final ArrivalDelay arrivals = new ArrivalDelay();
    private volatile @Nullable Running running;
    private volatile long lastUse;
    private boolean closed;

    public AdmissionControl(TreeContext context) {
        this.context = context;
    }

    @Override
    public void admit(Node node, String route, boolean repeatable) {
        Running parts = running instanceof Running started ? started : start();
        CpuGate cpu = parts.sampler.cpu;
        long now = context.timers().now();
        if (now - lastUse > USE_PRECISION) {
            lastUse = now;
        }
        Root root = node.root();
        boolean first = root.ticket() == null;
        if (first && !cpu.isStarved() && arrivals.sheds(root, now)) {
            throw cpu.refuseUnstarted(root, route);
        }
        // An all-or-nothing root is shed at its first admission only: what ran since may have had an effect unseen.
        Effects effects = root.effects();
        boolean sheddable = effects.isAllOrNothing() ? first && !effects.anySeen() : !effects.any();
        ThreadState thread = ThreadState.current();
        long remaining = thread.remaining();
        Route known = parts.routes.get(route);
        PermitGate full = sheddable && parts.heap.refuses(known, root.priority(), now)
                ? parts.heap.gate() : parts.routes.admit(root, known, repeatable, sheddable, remaining, now);
        if (full != null) {
            throw OverloadErrors.atAdmission(full, route);
        }
        GatePermit permit = sheddable && known.limit.gate() instanceof PermitGate gate
                ? GateWaits.atAdmission(gate, root, route, thread, AutomaticCapacity.LONGEST_WAIT) : null;
        requireNonNull(AdmissionTicket.of(root)).begin(permit, remaining);
        cpu.pass(root, route, sheddable);
    }

    private Running start() {
        Running made;
        synchronized (this) {
            if (running instanceof Running started) {
                return started;
            }
            Timers clock = context.timers();
            AutomaticGates gates = new AutomaticGates(clock, AdaptiveCapacity.wallClockOffset(clock), this::announce);
            CpuSampler sampler = new CpuSampler(context);
            Routes routes = new Routes(gates, sampler.cpu::isContended);
            HeapGate heap = new HeapGate(routes, CollectionListener.occupancy(), clock);
            made = new Running(routes, gates, sampler, heap, new CollectionListener(heap, clock));
            if (!closed) {
                made.sampler.start();
                made.collections.start();
            }
            running = made;
        }
        announce(made.sampler.cpu.gate());
        announce(made.heap.gate());
        return made;
    }

    private void announce(PermitGate gate) {
        GateLabel label = gate.label();
        context.telemetry().listeners().tell(listener -> listener.gateAdded(label.kind(), label.name()));
    }

    /** Returns a root's name or, for a request that waits ahead of the handler mapping, the route that it expects. */
    public static String nameOf(Root root) {
        return root.name().equals(root.kind()) && AdmissionTicket.of(root) instanceof AdmissionTicket ticket
                ? ticket.route.limit.name : root.name();
    }

    /** Returns true if anything has recently asked to be admitted. Shedding can be turned off again. */
    public boolean wasUsedWithin(long span) {
        return running != null && context.timers().now() - lastUse < span + USE_PRECISION;
    }

    public List<PermitGate> gates() {
        return running instanceof Running parts ? Stream.concat(
                Stream.of(parts.sampler.cpu.gate(), parts.heap.gate()), parts.gates.listed().stream()).toList()
                : List.of();
    }

    public synchronized void close() {
        closed = true;
        if (running instanceof Running parts) {
            parts.sampler.stop();
            parts.collections.stop();
        }
    }

    private record Running(
            Routes routes, AutomaticGates gates, CpuSampler sampler, HeapGate heap, CollectionListener collections) {}
}
