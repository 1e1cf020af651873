package dev.coppice.internal.tree;

import static java.util.Objects.requireNonNull;

import dev.coppice.Priority;
import dev.coppice.RootScope;
import dev.coppice.internal.gate.GateVisit;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.gate.Requester;
import dev.coppice.internal.report.Profiles;
import dev.coppice.internal.report.RootEnd;
import dev.coppice.internal.report.TreeTime;
import dev.coppice.internal.thread.Effects;
import dev.coppice.internal.util.ErrorSurvival;
import dev.coppice.snapshot.Finding;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * All that belongs to one piece of work as a whole: a request, a message, a root task, or a scope that was opened
 * outside every tree. Each node has one. A {@link ScopeRoot} inside another tree is a root of its own, though it is
 * still cancelled with that tree.
 */
public sealed class Root implements Requester permits ScopeRoot {
    private static final AtomicReferenceFieldUpdater<Root, @Nullable GateVisit> VISITS =
            AtomicReferenceFieldUpdater.newUpdater(Root.class, GateVisit.class, "visits");
    private static final AtomicReferenceFieldUpdater<Root, @Nullable Jobs> JOBS =
            AtomicReferenceFieldUpdater.newUpdater(Root.class, Jobs.class, "jobs");

    /** Null for work that has no profile. */
    private final @Nullable String kind;
    private final TreeTime time = new TreeTime();

    // Set before it starts, and published with its node.
    Effects effects;
    @Nullable Priority priority;
    @Nullable String tenant;
    long queuedFor;
    boolean alreadyAdmitted;
    @Nullable Node node;
    /** For a job, the all-or-nothing root that started it. A stale read finds one that has ended. */
    private @Nullable Root startedBy;

    volatile String name;
    /** A failure that a handler has answered. */
    volatile @Nullable Throwable answered;
    private volatile AdmissionPolicy.@Nullable Ticket ticket;
    private volatile @Nullable GateVisit visits;
    /** Set while it is a job of another root. */
    volatile @Nullable Job job;
    private volatile @Nullable Jobs jobs;
    private volatile boolean ended;
    /** Guarded by this. */
    private @Nullable Map<Class<?>, Object> attributes;

    // Written by nodes that end before the root does.
    private @Nullable List<String> unfinished;
    private @Nullable String traceId;
    private boolean ran;

    // Written under this.
    private volatile boolean spared;
    private boolean cancelledByShutdown;

    Root(@Nullable String kind, String name, Effects effects) {
        this.kind = kind;
        this.name = requireNonNull(name, "name");
        this.effects = effects;
    }

    /** Makes the root of a plain scope or a supervised service, which has no profile. */
    public static Root unprofiled(String name) {
        return new Root(null, name, new Effects());
    }

    /** Makes the root of a task. It shares the effects of a request that starts it, and is spared with its spawner. */
    public static Root ofTask(String name, @Nullable Node spawner) {
        return spawner == null ? new Root(Profiles.TASK, name, new Effects()) : ofWork(Profiles.TASK, name, spawner);
    }

    static Root ofWork(@Nullable String kind, String name, Node spawner) {
        Root starter = spawner.root();
        Effects effects = starter.worksForARequest() ? starter.effects.forJob() : new Effects();
        Root root = new Root(kind, name, effects);
        root.startedBy = starter.effects.isAllOrNothing() ? starter : null;
        root.spared = spawner.top().root().spared;
        return root;
    }

    public final @Nullable String kind() {
        return kind;
    }

    public final String name() {
        return name;
    }

    public final Effects effects() {
        return effects;
    }

    @Override
    public final Priority priority() {
        return priority == null ? Priority.NORMAL : priority;
    }

    @Override
    public final @Nullable String tenant() {
        return tenant;
    }

    @Override
    public final long queuedFor() {
        return queuedFor;
    }

    @Override
    public final TreeTime time() {
        return time;
    }

    public final AdmissionPolicy.@Nullable Ticket ticket() {
        return ticket;
    }

    /** For the {@link AdmissionPolicy}, on the root's own thread. */
    public final void setTicket(AdmissionPolicy.@Nullable Ticket next) {
        ticket = next;
    }

    public final boolean isRequest() {
        return RootScope.REQUEST.equals(kind) || RootScope.RPC.equals(kind);
    }

    /** Returns true if a handler has answered a failure of it. */
    public final boolean isAnswered() {
        return answered != null;
    }

    /** Returns true if it is a request, all or nothing, or a job that one of those has started. */
    private boolean worksForARequest() {
        return isRequest() || effects.isAllOrNothing() || effects.isOfAJob();
    }

    /** Returns true if it works for a request that has had an effect. No default bound may refuse it. */
    public final boolean mustFinish() {
        return worksForARequest() && effects.any();
    }

    @Override
    public final boolean isInteractive() {
        return ticket != null || isRequest();
    }

    @Override
    public final boolean isBuffered() {
        return ticket == null && RootScope.MESSAGE.equals(kind);
    }

    @Override
    public final boolean mayBeShed(boolean byDefault) {
        return !alreadyAdmitted && !effects.any()
                && (ticket instanceof AdmissionPolicy.Ticket held
                        ? held.isRepeatable() || (held.isLeftToTheGates() && mayBeCut()) : byDefault);
    }

    @Override
    public final boolean mayBeCut() {
        return ticket != null && !alreadyAdmitted && effects.isAllOrNothing() && !effects.any()
                && async() == null && jobs == null && (!(node instanceof Node top)
                        || TreeWalk.from(top, each -> each.thread == top.thread && !each.isShield()));
    }

    @Override
    public final @Nullable Object route() {
        return ticket instanceof AdmissionPolicy.Ticket held ? held.route() : null;
    }

    @Override
    public final GateVisit visit(PermitGate gate) {
        while (true) {
            GateVisit first = visits;
            if (GateVisit.find(first, gate) instanceof GateVisit known) {
                return known;
            }
            GateVisit added = new GateVisit(this, gate, first);
            if (VISITS.compareAndSet(this, first, added)) {
                return added;
            }
        }
    }

    /** Returns the root whose work this is a part of, which may be itself. */
    Root origin() {
        return job instanceof Job own && own.kind != Job.Kind.NO_RESULT ? own.owner.root.origin() : this;
    }

    final synchronized Map<Class<?>, Object> attributes() {
        if (attributes == null) {
            attributes = new ConcurrentHashMap<>(2);
        }
        return attributes;
    }

    final @Nullable Root startedBy() {
        return startedBy;
    }

    /** For a job that has ended or was refused, and may be kept for long. */
    public final void forgetStarter() {
        startedBy = null;
        if (job instanceof Job own) {
            job = null;
            own.owner.remove(own);
        }
    }

    final Jobs jobs() {
        if (jobs == null) {
            JOBS.compareAndSet(this, null, new Jobs(this));
        }
        return requireNonNull(jobs);
    }

    /** Returns null if it has never had a job. */
    final @Nullable Jobs startedJobs() {
        return jobs;
    }

    final boolean hasEnded() {
        return ended;
    }

    /** Returns null unless it goes on without its thread. */
    @Nullable AsyncPhase async() {
        return null;
    }

    /** Returns true if the jobs that it waits for have to end by its deadline. */
    final boolean bindsItsJobs() {
        return !ended && (!(async() instanceof AsyncPhase phase) || phase.bindsItsJobs());
    }

    /** Returns false if it counts as a part of another root. */
    boolean isCounted() {
        return true;
    }

    /** See {@link RootScope#spareAtShutdown}. */
    public final synchronized boolean spareAtShutdown() {
        spared = !cancelledByShutdown;
        return spared;
    }

    final boolean isSpared() {
        return spared;
    }

    /** Returns true unless it is spared, which it then cannot be any more. */
    final synchronized boolean yieldToShutdown() {
        cancelledByShutdown = !spared;
        return cancelledByShutdown;
    }

    /** Called on a node's own thread when its body has ended, with the reason that spoiled its result, if one did. */
    final void noteBodyEnded(Node ended, @Nullable CancelReason reason) {
        if (reason != null && reason.isTimeoutOf(ended) && !ended.isOptional()) {
            unfinished = reason.unfinished();
        }
        if (ended == node) {
            ran = true;
            traceId = ended.context.telemetry().slowTrees().traceIdIfKept(ended.age(), unfinished != null);
        }
    }

    /**
     * Gives back what it holds, and reports its end, once. It counts by its first event, so a request whose handler
     * has answered a timeout still counts as one.
     *
     * @param threw whether its caller gets an exception
     */
    public void end(@Nullable CancelReason reason, boolean threw) {
        Node top = requireNonNull(node);
        Throwable handled = answered;
        RootEnd.Outcome outcome = RootEnd.Outcome.FAILED;
        Finding halfDone = null;
        try {
            outcome = RootOutcomes.of(top, reason, handled);
            halfDone = reason != null && (threw || handled != null) ? RootOutcomes.halfDone(top, reason) : null;
        } catch (Throwable failure) {
            ErrorSurvival.report(failure); // It reads the application's exceptions, and joiners have yet to be woken.
        }
        report(outcome, halfDone);
    }

    final void report(RootEnd.Outcome outcome, @Nullable Finding halfDone) {
        Node top = requireNonNull(node);
        ended = true;
        long now = top.context.timers().now();
        if (ticket instanceof AdmissionPolicy.Ticket held) {
            held.close(RootOutcomes.asLoad(this, outcome), now);
        }
        try {
            record(new RootEnd(
                    kind, name, outcome, ran, now - top.startedAt, now, time, unfinished, traceId, halfDone));
        } catch (Throwable failure) {
            ErrorSurvival.report(failure);
        }
    }

    void record(RootEnd end) {
        requireNonNull(node).context.telemetry().record(end);
    }
}
