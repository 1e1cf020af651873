package dev.coppice.internal.overload;

import dev.coppice.RootScope;
import dev.coppice.internal.gate.GateLabel;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.thread.Effects;
import dev.coppice.internal.tree.AdmissionPolicy;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.Root;
import dev.coppice.internal.tree.TreeContext;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What {@link RootScope#admit} does. Until its first use it has no thread and no gate. */
public final class AdmissionControl implements AdmissionPolicy {
    /** So that requests seldom write to the same field. */
    private static final long USE_PRECISION = TimeUnit.SECONDS.toNanos(1);

    private final TreeContext context;
    private final Routes routes;
    private final ArrivalDelay arrivals = new ArrivalDelay();
    private volatile @Nullable CpuSampler sampler;
    private volatile long lastUse;
    private boolean closed;

    public AdmissionControl(TreeContext context) {
        this.context = context;
        this.routes = new Routes(context.timers());
    }

    @Override
    public void admit(Node node, String route, boolean repeatable) {
        CpuGate cpu = (sampler instanceof CpuSampler started ? started : start()).cpu;
        long now = context.timers().now();
        if (now - lastUse > USE_PRECISION) {
            lastUse = now;
        }
        Root root = node.root();
        boolean first = root.ticket() == null;
        if (first && arrivals.sheds(root, now)) {
            throw cpu.refuseUnstarted(root, node.path());
        }
        // An all-or-nothing root is shed at its first admission only: what ran since may have had an effect unseen.
        Effects effects = root.effects();
        boolean sheddable = effects.isAllOrNothing() ? first && !effects.anySeen() : !effects.any();
        if (routes.admit(root, route, repeatable, sheddable) instanceof PermitGate full) {
            throw OverloadErrors.atAdmission(full, node.path());
        }
        cpu.pass(root, sheddable);
    }

    private CpuSampler start() {
        CpuSampler made;
        synchronized (this) {
            if (sampler instanceof CpuSampler started) {
                return started;
            }
            made = new CpuSampler(context);
            if (!closed) {
                made.start();
            }
            sampler = made;
        }
        GateLabel label = made.cpu.gate().label();
        context.telemetry().listeners().tell(listener -> listener.gateAdded(label.kind(), label.name()));
        return made;
    }

    /** Returns true if anything has recently asked to be admitted. Shedding can be turned off again. */
    public boolean wasUsedWithin(long span) {
        return sampler != null && context.timers().now() - lastUse < span + USE_PRECISION;
    }

    public List<PermitGate> gates() {
        return sampler instanceof CpuSampler started ? List.of(started.cpu.gate()) : List.of();
    }

    public synchronized void close() {
        closed = true;
        if (sampler instanceof CpuSampler started) {
            started.stop();
        }
    }
}
