package dev.coppice.internal.tree;

import dev.coppice.RootScope;
import dev.coppice.internal.gate.ArrivalDelay;
import dev.coppice.internal.gate.Claimant;
import dev.coppice.internal.gate.CpuGate;
import dev.coppice.internal.gate.Door;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.gate.Route;
import dev.coppice.internal.gate.Shedding;
import dev.coppice.internal.thread.ThreadState;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What {@link RootScope#admit} does. Until its first use it has no thread and no gate. */
public final class Admission {

    /** So that requests seldom write to the same field. */
    private static final long USE_PRECISION = TimeUnit.SECONDS.toNanos(1);

    private final Forest forest;
    private final Door door;
    private final ArrivalDelay arrivals = new ArrivalDelay();
    private volatile @Nullable CpuWatch watch;
    private volatile long lastUse;
    private boolean closed;

    Admission(Forest forest) {
        this.forest = forest;
        this.door = new Door(forest.timers);
    }

    void admit(Node root, String name, boolean repeatable) {
        CpuGate cpu = (watch instanceof CpuWatch started ? started : start()).cpu;
        if (root.startedAt - lastUse > USE_PRECISION) {
            lastUse = root.startedAt;
        }
        Claimant claimant = Claims.claimantOf(root);
        if (claimant.route() == null && arrivals.sheds(claimant, forest.timers.now())) {
            throw cpu.refuseUnstarted(claimant, root.path());
        }
        Route route = door.route(name);
        boolean sheddable = claimant.mayBeShedAtTheDoor();
        if (door.admit(claimant, route, repeatable) instanceof PermitGate full) {
            throw Shedding.atTheDoor(full, root.path());
        }
        cpu.pass(claimant, route, sheddable, ThreadState.current());
    }

    private CpuWatch start() {
        CpuWatch made;
        synchronized (this) {
            if (watch instanceof CpuWatch started) {
                return started;
            }
            made = new CpuWatch(forest);
            if (!closed) {
                made.start();
            }
            watch = made;
        }
        forest.announce(made.cpu.gate());
        return made;
    }

    /** Whether anything has lately asked to be admitted. Shedding can be turned off again. */
    public boolean wasUsedWithin(long span) {
        return watch != null && forest.timers.now() - lastUse < span + USE_PRECISION;
    }

    public List<PermitGate> gates() {
        return watch instanceof CpuWatch started ? List.of(started.cpu.gate()) : List.of();
    }

    synchronized void close() {
        closed = true;
        if (watch instanceof CpuWatch started) {
            started.stop();
        }
    }
}
