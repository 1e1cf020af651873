package dev.coppice.internal.tree;

import static java.util.Objects.requireNonNull;

import dev.coppice.Action;
import dev.coppice.Body;
import dev.coppice.CancellationToken;
import dev.coppice.Priority;
import dev.coppice.RootScope;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.util.Nanos;
import dev.coppice.snapshot.Finding;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import dev.coppice.spi.Leaf;
import dev.coppice.spi.Permit;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@link Caller}. A node keeps the first that is made for it, since a query asks for it a dozen times. */
public final class NodeCaller implements Caller {

    /** Kept for the next leaf, by the node's own thread. */
    @Nullable LeafCall idleCall;

    /** Made on demand, under this. */
    volatile @Nullable PendingCalls pendingCalls;
    private final Node node;

    private NodeCaller(Node node) {
        this.node = node;
    }
    public static @Nullable Caller of(@Nullable Node node) {
        return node == null ? null : forNode(node);
    }

    /** For a walk of the trees, which must not make one for each node. */
    public static @Nullable Caller ifInALeaf(Node node) {
        return node.caller instanceof NodeCaller caller && caller.leaf() != null ? caller : null;
    }

    /** Threads may race to make it, and then have equal ones. */
    static NodeCaller forNode(Node node) {
        NodeCaller caller = node.caller;
        if (caller == null) {
            caller = new NodeCaller(node);
            node.caller = caller;
        }
        return caller;
    }
    @Override
    public String path() {
        return node.path();
    }

    @Override
    public Duration age() {
        return Duration.ofNanos(node.age());
    }

    @Override
    public @Nullable RootScope root(String kind) {
        return ScopeRoot.nearest(node, root -> kind.equals(root.kind()));
    }

    @Override
    public @Nullable RootScope request() {
        ScopeRoot request = ScopeRoot.nearest(PermitRequests.requester(node).node, Root::isRequest);
        return request == null || request.hasEnded() ? null : request;
    }

    @Override
    public Priority priority() {
        return node.root().priority();
    }

    @Override
    public @Nullable String tenant() {
        return node.root().tenant();
    }

    @Override
    public <T> T attribute(Class<T> type, Supplier<T> initial) {
        return type.cast(node.root().origin().attributes().computeIfAbsent(type, _ -> initial.get()));
    }

    @Override
    public int effectCount() {
        return node.root().origin().effects.count();
    }

    @Override
    public boolean isRoot() {
        return node.rootScope() != null;
    }

    @Override
    public @Nullable Caller shield() {
        return of(node.nearestShield());
    }

    @Override
    public List<Thread> ancestors() {
        if (node.parent == null) {
            return List.of();
        }
        Set<Thread> threads = new LinkedHashSet<>();
        for (Node above = node.parent; above != null; above = above.parent) {
            if (above.thread instanceof ThreadState other && other != node.thread) {
                threads.add(other.javaThread());
            }
        }
        return List.copyOf(threads);
    }

    @Override
    public @Nullable Cancellation cancellation() {
        if (node.mustStop()) {
            return pendingCancellation();
        }
        if (node.isCancelled() && node.thread instanceof ThreadState own
                && own.javaThread() == Thread.currentThread()) {
            own.dropFlagIfLeftToFinish();
        }
        return null;
    }

    @Override
    public @Nullable Cancellation pendingCancellation() {
        return node.cancelReason() instanceof CancelReason reason ? new NodeCancellation(node, reason) : null;
    }

    @Override
    public Optional<Duration> timeForCall(boolean effect) {
        ownThread();
        if (cancellation() instanceof Cancellation cut && !(effect && node.cancelReason() instanceof CancelReason reason
                && reason.isConditional())) {
            return Optional.of(cut.graceLeft());
        }
        long nanos = node.deadline == null ? Nanos.FOREVER : node.deadline.remainingFor(node, effect);
        if (node.nearestShield() == null && Job.awaiting(node) instanceof Jobs owner && !owner.mayStopWaiting()
                && !SharedWork.includes(node)) {
            nanos = Math.min(nanos, owner.remaining());
        }
        return nanos == Nanos.FOREVER ? Optional.empty() : Optional.of(Duration.ofNanos(nanos));
    }

    @Override
    public @Nullable Leaf leaf() {
        return node.activity() instanceof LeafCall call ? call.leaf() : null;
    }

    @Override
    public <T extends @Nullable Object, X extends Throwable> T call(Leaf leaf, Body<T, X> body) throws X {
        ThreadState thread = ownThread();
        return LeafCall.<T, X>run(requireNonNull(Node.on(thread)), thread, leaf,
                TreeObserver.current() instanceof TreeObserver observer
                        ? () -> observer.<T, X>runLeaf(leaf, body) : body);
    }

    @Override
    public CancellationToken.Registration onCancel(Action<? extends Exception> action) {
        ownThread();
        requireNonNull(action, "action");
        return node.token().onCancel(() -> {
            if (node.cancelReason() instanceof CancelReason reason) {
                reason.noteStoppedWork();
            }
            action.run();
        });
    }

    @Override
    public CancellationToken.Registration noteOpenCall(String kind, @Nullable String subject) {
        return pendingCalls().add(node, requireNonNull(kind, "kind"), subject);
    }

    private synchronized PendingCalls pendingCalls() {
        PendingCalls calls = pendingCalls;
        if (calls == null) {
            calls = new PendingCalls();
            pendingCalls = calls;
        }
        return calls;
    }

    @Override
    public <T extends @Nullable Object, X extends Throwable> T callOnItsBehalf(boolean shared, Body<T, X> body)
            throws X {
        return Job.<T, X>callFor(node, shared, body);
    }

    @Override
    public @Nullable Permit enterHost(String host) {
        ownThread();
        return PermitRequests.requester(node).ticket() instanceof AdmissionPolicy.Ticket ticket
                ? ticket.enterHost(node, requireNonNull(host, "host")) : null;
    }

    @Override
    public void noteCallToASheddingHost(Duration time) {
        if (PermitRequests.requester(node).ticket() instanceof AdmissionPolicy.Ticket ticket) {
            ticket.noteLimitedCall(Nanos.of(time));
        }
    }

    @Override
    public Deferral deferInterrupts() {
        Deferred deferred = new Deferred(ownThread());
        deferred.thread.holdInterrupts();
        return deferred;
    }

    private ThreadState ownThread() {
        if (node.thread instanceof ThreadState own && own.javaThread() == Thread.currentThread()) {
            return own;
        }
        throw new IllegalStateException("This thread does not run " + path() + ". Ask Caller.current() again.");
    }

    @Override
    public void extendTimeout(Supplier<Duration> timeout) {
        if (node.ownDeadline() instanceof Deadline own) {
            own.extension = requireNonNull(timeout, "timeout");
        }
    }

    @Override
    public void spareFromShedding() {
        noteEffect("work that the application has reported");
    }

    @Override
    public void noteEffect(String effect) {
        node.effects().note(requireNonNull(effect, "effect"));
    }

    @Override
    public void beginEffect(String effect) {
        throwIfJustCut();
        noteEffect(effect);
    }

    @Override
    public void throwIfJustCut() {
        AllOrNothing.throwIfJustCut(ownThread());
    }

    @Override
    public void noteCallEnded(String host, @Nullable String failure) {
        node.root().time().noteCallEnded(host, failure);
    }

    @Override
    public void report(Finding finding) {
        node.context.telemetry().reported().add(finding);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof NodeCaller that && node == that.node;
    }

    @Override
    public int hashCode() {
        return node.hashCode();
    }

    private static final class Deferred implements Deferral {
        final ThreadState thread;
        private boolean closed;

        Deferred(ThreadState thread) {
            this.thread = thread;
        }

        @Override
        public void close() {
            if (thread.javaThread() != Thread.currentThread()) {
                throw new IllegalStateException("Only the thread that deferred interrupts can end that.");
            }
            if (!closed) {
                closed = true;
                thread.allowInterrupts();
            }
        }
    }
}
