package dev.coppice.autoconfigure.grpc;

import static java.util.Objects.requireNonNull;

import dev.coppice.RootScope;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.propagation.CallContext;
import dev.coppice.autoconfigure.retry.FailedCalls;
import dev.coppice.autoconfigure.settings.SheddingSwitch;
import dev.coppice.autoconfigure.web.rules.Tenants;
import dev.coppice.spi.Caller;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.ForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs a service's code in roots, inside all the other interceptors. A method that takes one message is one root. With
 * a stream of requests, gRPC calls back for each, so the method, each message and the stream's end are a root each.
 * A call is all or nothing, across its roots, unless its method is marked idempotent.
 */
final class CallRoots implements ServerInterceptor {

    private final TaskRuntime runtime;
    private final SheddingSwitch shedding;
    private final Metadata.@Nullable Key<String> tenantHeader;
    private final boolean acceptsContext;

    CallRoots(TaskRuntime runtime, SheddingSwitch shedding, @Nullable String tenantHeader, boolean acceptsContext) {
        this.acceptsContext = acceptsContext;
        this.runtime = runtime;
        this.shedding = shedding;
        this.tenantHeader = tenantHeader == null ? null
                : Metadata.Key.of(tenantHeader, Metadata.ASCII_STRING_MARSHALLER);
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        ServedCall<?, ?> served = OpenCalls.CURRENT.get();
        MethodDescriptor<Q, R> method = call.getMethodDescriptor();
        if (served == null || isProbe(method.getFullMethodName())) {
            return next.startCall(call, headers);
        }
        Rooted<Q> rooted = new Rooted<>(served, method, tenantHeader == null ? null : headers.get(tenantHeader),
                acceptsContext ? CallContext.parse(headers.get(GrpcMetadata.CONTEXT)) : null);
        Runnable start = () -> rooted.listener = next.startCall(call, headers);
        if (rooted.streamsRequests) {
            rooted.inARoot(true, start);
        } else {
            start.run();
        }
        return rooted;
    }

    private static boolean isProbe(String method) {
        return method.startsWith("grpc.health.") || method.startsWith("grpc.reflection.");
    }

    private final class Rooted<Q> extends ForwardingServerCallListener<Q> {
        private final ServedCall<?, ?> served;
        private final MethodDescriptor<Q, ?> method;
        private final @Nullable String tenant;
        private final @Nullable CallContext accepted;
        private final @Nullable Deadline deadline = Context.current().getDeadline();
        final boolean streamsRequests;
        ServerCall.@Nullable Listener<Q> listener;
        private boolean begun;

        Rooted(ServedCall<?, ?> served, MethodDescriptor<Q, ?> method, @Nullable String tenant,
                @Nullable CallContext accepted) {
            this.served = served;
            this.method = method;
            this.tenant = tenant;
            this.accepted = accepted;
            this.streamsRequests = !method.getType().clientSendsOneMessage();
        }

        /** Only the first of a call's roots is shed, since the others belong to work that has begun. */
        void inARoot(boolean first, Runnable callback) {
            begun = true;
            RootScope root = runtime.rootScope(RootScope.RPC, method.getFullMethodName());
            if (served.hasEffects() && !method.isIdempotent()) {
                root.afterEffect("the earlier messages of its stream");
            } else if (!method.isIdempotent()) {
                root.allOrNothing();
            }
            if (deadline != null) {
                root.clientTimeout(Duration.ofNanos(deadline.timeRemaining(TimeUnit.NANOSECONDS)));
            }
            if (!first && shedding.isOn()) {
                root.alreadyAdmitted();
            }
            if (accepted != null) {
                accepted.applyTo(root);
            }
            Tenants.apply(tenant, root);
            served.run(root, () -> {
                if (accepted != null) {
                    FailedCalls.of(requireNonNull(Caller.current())).setForARetry(accepted.retry());
                }
                if (first && shedding.isOn()) {
                    root.admit(root.name(), method.isIdempotent());
                }
                callback.run();
            });
        }

        @Override
        protected ServerCall.Listener<Q> delegate() {
            return requireNonNull(listener);
        }

        @Override
        public void onMessage(Q message) {
            if (streamsRequests) {
                inARoot(false, () -> super.onMessage(message));
            } else {
                super.onMessage(message);
            }
        }

        @Override
        public void onHalfClose() {
            inARoot(!streamsRequests, super::onHalfClose);
        }

        /** A method that minds flow control writes its stream from here. */
        @Override
        public void onReady() {
            if (begun && !method.getType().serverSendsOneMessage()) {
                inARoot(false, super::onReady);
            } else {
                super.onReady();
            }
        }
    }
}
