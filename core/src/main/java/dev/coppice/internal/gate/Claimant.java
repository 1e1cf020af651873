package dev.coppice.internal.gate;

import dev.coppice.Priority;
import dev.coppice.internal.report.TreeTime;
import dev.coppice.internal.thread.Effects;
import dev.coppice.spi.Permit;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * A tree, as the gates see it: how much it matters, whether it may be shed, and what it has passed. Any of its threads
 * may use it.
 */
public final class Claimant {

    private static final AtomicReferenceFieldUpdater<Claimant, @Nullable Pass> PASSES =
            AtomicReferenceFieldUpdater.newUpdater(Claimant.class, Pass.class, "passes");

    public final TreeTime time = new TreeTime();

    public final Effects effects;
    final Priority priority;
    final @Nullable String tenant;
    /** How long it had waited for a thread when it began. */
    final long queuedFor;
    private final Sort sort;

    /** How it came through the {@link Door}, if it did. */
    volatile Door.@Nullable Entry entry;
    /** Its permit of the {@link CpuGate}. Only its own thread writes it. */
    volatile @Nullable GatePermit processor;
    private volatile @Nullable Pass passes;
    private volatile boolean alreadyAdmitted;

    public Claimant(Priority priority, @Nullable String tenant, long queuedFor, Sort sort, Effects effects) {
        this.effects = effects;
        this.priority = priority;
        this.tenant = tenant;
        this.queuedFor = queuedFor;
        this.sort = sort;
    }

    /** Says that it continues work which was admitted earlier. */
    public void noteAlreadyAdmitted() {
        alreadyAdmitted = true;
    }

    /** Returns true if it is not to be shed, as after an effect. */
    boolean isSpared() {
        return alreadyAdmitted || effects.any();
    }

    /** An all-or-nothing root is shed at its first admission only: what ran since may have had an effect unseen. */
    public boolean mayBeShedAtTheDoor() {
        return !(effects.isAllOrNothing() ? entry != null || effects.anySeen() : effects.any());
    }

    /** Whether somebody outside waits for it, so that its wait is a sign of overload. */
    boolean isAwaited() {
        return sort == Sort.REQUEST || entry != null;
    }

    /** Whether its backlog is kept elsewhere, so that it is better slowed down than turned away. */
    boolean isSteady() {
        return sort == Sort.MESSAGE && entry == null;
    }

    /** The route on which it was admitted, if it was. */
    public @Nullable Route route() {
        return entry instanceof Door.Entry entered ? entered.route() : null;
    }

    /** Its record at {@code gate}, made on first use. */
    Pass passAt(PermitGate gate) {
        while (true) {
            Pass first = passes;
            if (Pass.find(first, gate) instanceof Pass known) {
                return known;
            }
            Pass added = new Pass(this, gate, first);
            if (PASSES.compareAndSet(this, first, added)) {
                return added;
            }
        }
    }

    public boolean hasProcessor() {
        return processor != null;
    }

    void leaveProcessor() {
        if (processor instanceof GatePermit held) {
            processor = null;
            held.release(Permit.Outcome.SUCCEEDED);
        }
    }

    public void end() {
        leaveProcessor();
        leaveRoute();
    }

    /** Its route learns which gates it used, and no gate expects it any longer. */
    void leaveRoute() {
        if (entry instanceof Door.Entry entered) {
            entered.route().learn(passes, entered.at());
        }
        cancelExpectations();
    }

    void cancelExpectations() {
        for (Pass pass = passes; pass != null; pass = pass.next) {
            pass.gate.reservations.stopExpecting(pass);
        }
    }

    /** What a tree works for. */
    public enum Sort { REQUEST, MESSAGE, BACKGROUND }
}
