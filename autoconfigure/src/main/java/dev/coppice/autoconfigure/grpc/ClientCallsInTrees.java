package dev.coppice.autoconfigure.grpc;

import static java.util.Objects.requireNonNull;

import dev.coppice.CancelCause;
import dev.coppice.CancellationToken;
import dev.coppice.RootScope;
import dev.coppice.internal.util.CancelPoint;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.ForwardingClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Gives a call the time that its tree has left, and cancels it with that tree, whichever kind of stub made it. Both go
 * through a context: a call must not be cancelled from another thread, and a deadline in its options would keep a later
 * interceptor from setting a shorter default.
 */
final class ClientCallsInTrees implements ClientInterceptor {

    /** How long a call that has run out of its tree's time waits for the tree's own timer. */
    private static final long TIMER_LAG_MILLIS = 100;
    /** The codes that blame the server. */
    private static final Set<Status.Code> FAULTS = EnumSet.of(Status.Code.UNAVAILABLE, Status.Code.RESOURCE_EXHAUSTED,
            Status.Code.DEADLINE_EXCEEDED, Status.Code.INTERNAL, Status.Code.UNKNOWN, Status.Code.DATA_LOSS);

    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, Thread.ofPlatform().daemon().name("coppice-grpc-deadlines").factory());

    ClientCallsInTrees() {
        timer.setRemoveOnCancelPolicy(true);
        timer.setKeepAliveTime(10, TimeUnit.SECONDS);
        timer.allowCoreThreadTimeOut(true); // So it needs no closing, and serves calls made during shutdown.
    }

    @Override
    public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
        if (!(Caller.current() instanceof Caller caller)) {
            return next.newCall(method, options);
        }
        CancelPoint point = CancelPoint.before(CancelPoint.Kind.GRPC, method.getFullMethodName());
        if (!method.isIdempotent()) {
            caller.beginEffect("the gRPC call " + method.getFullMethodName());
        }
        Context outer = Context.current();
        // In a served call, gRPC's own context has the deadline, and a fork is meant to escape it.
        boolean leftToGrpc = caller.isRoot() && OpenCalls.CURRENT.get() != null && caller.root(RootScope.RPC) != null;
        Deadline deadline = leftToGrpc ? null : caller.timeForCall(false)
                .map(left -> Deadline.after(TimeUnit.NANOSECONDS.convert(left), TimeUnit.NANOSECONDS)).orElse(null);
        Context.CancellableContext context =
                deadline == null ? outer.withCancellation() : outer.withDeadline(deadline, timer);
        Context previous = context.attach();
        try {
            return new Tied<>(next.newCall(method, options), method.getFullMethodName(), next.authority(),
                    caller, leftToGrpc ? outer.getDeadline() : deadline, outer, context, point);
        } finally {
            context.detach(previous);
        }
    }

    /**
     * Returns true unless the call is one that would outlive its caller in plain gRPC, and that nothing waits for: when
     * the root has failed by itself, or a served call has ended. gRPC then cancels the calls that are not in a fork.
     */
    private static boolean endsWith(Cancellation cut, Caller caller, Context outer) {
        if (cut.cause() == CancelCause.SHUTDOWN || !(cut.root() instanceof RootScope origin)) {
            return true;
        }
        boolean ofTheServedCall = OpenCalls.CURRENT.get(outer) != null && origin == caller.root(RootScope.RPC);
        return !ofTheServedCall && !(cut.cause() == CancelCause.SIBLING_FAILED && caller.isRoot());
    }

    private static final class Tied<Q, R> extends ForwardingClientCall.SimpleForwardingClientCall<Q, R> {
        private final CountDownLatch cancelled = new CountDownLatch(1);
        private final @Nullable Deadline ofTheTree;
        private final Context outer;
        private final Context.CancellableContext context;
        private final CancellationToken.@Nullable Registration tie;
        private final String name;
        private final String host;
        private final Caller caller;
        private final CancelPoint point;
        private volatile CancellationToken.@Nullable Registration shown;

        Tied(ClientCall<Q, R> call, String method, String host, Caller caller, @Nullable Deadline ofTheTree,
                Context outer, Context.CancellableContext context, CancelPoint point) {
            super(call);
            this.ofTheTree = ofTheTree;
            this.outer = outer;
            this.context = context;
            this.name = method + " at " + host;
            this.host = host;
            this.caller = caller;
            this.point = point;
            boolean cleanup = caller.cancellation() instanceof Cancellation cut && cut.isNoticed();
            this.tie = cleanup ? null : caller.onCancel(() -> {
                cancelled.countDown();
                if (!(caller.pendingCancellation() instanceof Cancellation cut) || endsWith(cut, caller, outer)) {
                    context.cancel(point == CancelPoint.NONE ? null : new CancellationException()); // For a test.
                }
            });
        }

        /** The listener runs in the outer context, so that a call which it makes does not end with this one. */
        @Override
        public void start(Listener<R> listener, Metadata headers) {
            shown = Caller.current() instanceof Caller starter ? starter.noteOpenCall("grpc", name) : null;
            context.run(() -> super.start(new Listener<>() {
                @Override
                public void onHeaders(Metadata received) {
                    outer.run(() -> listener.onHeaders(received));
                }

                @Override
                public void onMessage(R message) {
                    outer.run(() -> listener.onMessage(message));
                }

                @Override
                public void onReady() {
                    outer.run(listener::onReady);
                }

                @Override
                public void onClose(Status status, Metadata trailers) {
                    untie(status);
                    if (caller.pendingCancellation() == null) {
                        caller.noteCallEnded(host, FAULTS.contains(status.getCode()) ? status.getCode().name() : null);
                    }
                    // A test's worst case: the server has done it, and its response is lost.
                    Status reported = status.isOk() && point.during() ? Status.CANCELLED.withCause(
                            requireNonNull(requireNonNull(Caller.current()).cancellation()).asException()) : status;
                    outer.run(() -> listener.onClose(reported, trailers));
                    if (reported.isOk()) {
                        point.after();
                    }
                }
            }, headers));
        }

        private void untie(Status status) {
            if (tie != null) {
                if (!status.isOk() && ofTheTree != null && ofTheTree.timeRemaining(TimeUnit.MILLISECONDS) <= 0) {
                    awaitTheTimer();
                }
                tie.close();
            }
            if (shown instanceof CancellationToken.Registration open) {
                open.close();
            }
            context.close();
        }

        /** Or the tree would fail with this call's status, a moment before it times out. */
        private void awaitTheTimer() {
            try {
                boolean _ = cancelled.await(TIMER_LAG_MILLIS, TimeUnit.MILLISECONDS);
            } catch (InterruptedException byTheTimer) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
