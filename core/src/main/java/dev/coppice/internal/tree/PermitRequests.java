package dev.coppice.internal.tree;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.gate.PermitRequest;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.thread.Wait;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Tells a gate who is asking. */
public final class PermitRequests {
    private PermitRequests() {}

    /** Returns the request of a caller that is in {@code node}, or in no tree. */
    public static PermitRequest of(@Nullable Node node, PermitGate gate) {
        if (node == null) {
            return PermitRequest.ANONYMOUS;
        }
        PermitRequest.Terms terms =
                node.nearestShield() == null ? PermitRequest.Terms.ORDINARY : PermitRequest.Terms.SHIELDED;
        return Job.awaiting(node) instanceof Jobs owner ? PermitRequest.of(owner.root, gate, terms, Job.remaining(node))
                : PermitRequest.of(onWhoseBehalf(node.root()), gate, terms, node.remaining());
    }

    /** Returns true if a caller whom a gate has shed has to wait again, because it turns out that it must finish. */
    public static boolean mustWaitAgain(@Nullable Node node) {
        return node != null && (node.root().mustFinish() || SharedWork.includes(node));
    }

    /** Returns the root that {@code node} works for at the moment. */
    static Root requester(Node node) {
        return Job.awaiting(node) instanceof Jobs owner ? owner.root : onWhoseBehalf(node.root());
    }

    /**
     * The job of an all-or-nothing request is never shed, so the request has to be, at admission. For that its route
     * must learn of the gates at which the job waits, unless the request does not wait for the job.
     */
    private static Root onWhoseBehalf(Root root) {
        if (!(root.startedBy() instanceof Root request && requireNonNull(request.node).thread instanceof ThreadState own
                && Node.on(own) instanceof Node current && current.root() == request)) {
            return root;
        }
        Object blocker = LockSupport.getBlocker(own.javaThread());
        boolean awaits = blocker instanceof Future<?> || (blocker instanceof Wait wait && wait.kind().equals("child"));
        return awaits ? request : root;
    }
}
