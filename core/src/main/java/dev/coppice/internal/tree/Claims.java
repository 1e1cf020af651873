package dev.coppice.internal.tree;

import static java.util.Objects.requireNonNull;

import dev.coppice.RootScope;
import dev.coppice.internal.gate.Claim;
import dev.coppice.internal.gate.Claimant;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.report.TreeTime;
import dev.coppice.internal.thread.Effects;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.thread.Wait;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Tells a gate who is asking. Towards the gates, a root scope is a tree of its own, even inside another. */
public final class Claims {

    private static final AtomicReferenceFieldUpdater<Node, @Nullable Claimant> CLAIMANT =
            AtomicReferenceFieldUpdater.newUpdater(Node.class, Claimant.class, "claimant");

    private Claims() {}

    /** The claim of a caller that is in {@code node}, or in no tree. */
    public static Claim of(@Nullable Node node, PermitGate gate) {
        if (node == null) {
            return Claim.ANONYMOUS;
        }
        return Claim.of(claimantOf(onWhoseBehalf(topOf(node))), gate, node.nearestShield() != null, node.remaining());
    }

    /**
     * The job of an all-or-nothing request is never shed, so the request has to be, at the door. For that its route
     * must learn of the gates at which the job waits, unless the request does not wait for the job.
     */
    private static Node onWhoseBehalf(Node top) {
        if (!(top instanceof TaskNode<?> job && job.request instanceof Node request
                && request.thread instanceof ThreadState thread && Node.on(thread) instanceof Node current
                && topOf(current) == request)) {
            return top;
        }
        Object blocker = LockSupport.getBlocker(thread.javaThread());
        boolean awaits = blocker instanceof Future<?> || (blocker instanceof Wait wait && wait.kind().equals("child"))
                || (blocker != null && blocker.getClass().getNestHost() == CompletableFuture.class);
        return awaits ? request : top;
    }

    /** Where the waits of {@code node}'s tree are timed. */
    public static TreeTime timeOf(Node node) {
        return claimantOf(node).time;
    }

    /** Returns true if {@code node} is part of a request, or of a job that one has started. */
    static boolean worksForARequest(Node node) {
        return node.effects != null || sortOf(topOf(node).handle()) == Claimant.Sort.REQUEST;
    }

    static Effects effectsOf(Node node) {
        return node.effects == null ? claimantOf(node).effects : node.effects;
    }

    /** Returns true if {@code node} works for a request that has had an effect. No default bound may refuse it. */
    public static boolean mustFinish(@Nullable Node node) {
        return node != null && worksForARequest(node) && effectsOf(node).any();
    }

    static Node topOf(Node node) {
        Node top = node;
        while (top.parent != null && top.handle() == null) {
            top = top.parent;
        }
        return top;
    }

    static Claimant claimantOf(Node node) {
        Node top = topOf(node);
        if (top.claimant == null) {
            RootHandle root = top.handle();
            CLAIMANT.compareAndSet(top, null, new Claimant(RootHandle.priorityOf(top), RootHandle.tenantOf(top),
                    root == null ? 0 : root.queuedFor(), sortOf(root),
                    top.effects == null ? new Effects() : top.effects));
        }
        return requireNonNull(top.claimant);
    }

    private static Claimant.Sort sortOf(@Nullable RootHandle root) {
        return switch (root == null ? "" : root.kind()) {
            case RootScope.REQUEST, RootScope.RPC -> Claimant.Sort.REQUEST;
            case RootScope.MESSAGE -> Claimant.Sort.MESSAGE;
            default -> Claimant.Sort.BACKGROUND;
        };
    }
}
