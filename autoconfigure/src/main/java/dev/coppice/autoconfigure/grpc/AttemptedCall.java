package dev.coppice.autoconfigure.grpc;

import dev.coppice.autoconfigure.retry.Attempt;
import dev.coppice.autoconfigure.retry.OutboundCall;
import dev.coppice.spi.Caller;
import io.grpc.Attributes;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.ForwardingClientCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A call that is an {@link Attempt}. One that is held back must send nothing, and whether it is a retry depends on its
 * message, so the real call is made only once that is known. One thread uses it at a time, apart from {@link #request}.
 */
final class AttemptedCall<Q, R> extends ClientCall<Q, R> implements OutboundCall {

    private static final Set<Status.Code> RETRIED = EnumSet.of(Status.Code.UNAVAILABLE, Status.Code.RESOURCE_EXHAUSTED,
            Status.Code.DEADLINE_EXCEEDED, Status.Code.INTERNAL, Status.Code.UNKNOWN);

    private final ClientAttempts interceptor;
    private final MethodDescriptor<Q, R> method;
    private final CallOptions options;
    private final Channel next;
    private final Context context = Context.current();
    private final boolean listed;
    private final Attempt attempt;
    private final OwnRetries ownRetries;

    private volatile @Nullable Q message;
    private volatile @Nullable ClientCall<Q, R> real;
    private @Nullable Object heldBack;
    /** What {@link #start} was given, while the call waits for its message. */
    private @Nullable Runnable deferredStart;
    private @Nullable Boolean compression;
    /** Guarded by this. */
    private int requested;

    AttemptedCall(ClientAttempts interceptor, Caller caller, MethodDescriptor<Q, R> method, CallOptions options,
            Channel next) {
        this.interceptor = interceptor;
        this.method = method;
        this.options = options;
        this.next = next;
        this.listed = interceptor.propagation().sendsTo(next.authority());
        // A blocking stub brings its own executor. Any other call may be one that nothing waits for.
        boolean awaited = options.getExecutor() != null || method.isIdempotent();
        this.attempt = interceptor.downstreams().attempt(caller, this, awaited);
        this.ownRetries = new OwnRetries(attempt);
        if (!method.getType().clientSendsOneMessage() || !attempt.mayBeARetry()) {
            decide();
        }
    }

    private void decide() {
        heldBack = attempt.begin();
        if (heldBack == null) {
            CallOptions traced = options.withStreamTracerFactory(ownRetries);
            context.run(() -> real = interceptor.inner().interceptCall(method, traced, next));
        }
    }

    @Override
    public void start(Listener<R> listener, Metadata headers) {
        if (real instanceof ClientCall<Q, R> call) {
            if (listed) {
                GrpcMetadata.set(headers, GrpcMetadata.CONTEXT, attempt.context(null).format());
            }
            call.start(judging(listener), headers);
        } else if (heldBack instanceof Throwable earlier) {
            fail(listener, earlier);
        } else {
            deferredStart = () -> start(listener, headers);
        }
    }

    /** A blocking stub hears of the end only through its executor. */
    private void fail(Listener<R> listener, Throwable earlier) {
        Status status = earlier instanceof StatusException failure ? failure.getStatus()
                : Status.RESOURCE_EXHAUSTED.withDescription(earlier.getMessage()).withCause(earlier);
        Metadata trailers = Objects.requireNonNullElseGet(Status.trailersFromThrowable(earlier), Metadata::new);
        Objects.<Executor>requireNonNullElse(options.getExecutor(), Thread::startVirtualThread)
                .execute(context.wrap(() -> listener.onClose(status, GrpcMetadata.copyOf(trailers))));
    }

    private Listener<R> judging(Listener<R> listener) {
        return new ForwardingClientCallListener.SimpleForwardingClientCallListener<>(listener) {
            @Override
            public void onClose(Status status, Metadata trailers) {
                boolean fromTheServer = ownRetries.restore(trailers);
                if (listed && trailers.containsKey(GrpcMetadata.SHEDDING)) {
                    attempt.noteThatTheHostSheds();
                }
                if (RETRIED.contains(status.getCode())) {
                    attempt.fail(GrpcMetadata.describe(status, trailers, fromTheServer));
                } else if (status.getCode() != Status.Code.CANCELLED) {
                    attempt.succeed();
                }
                super.onClose(status, trailers);
            }
        };
    }

    private synchronized void startIfDeferred() {
        if (deferredStart instanceof Runnable start) {
            deferredStart = null;
            decide();
            start.run();
            if (real instanceof ClientCall<Q, R> call) {
                call.request(requested);
                Optional.ofNullable(compression).ifPresent(call::setMessageCompression);
            }
        }
    }

    @Override
    public void request(int messages) {
        ClientCall<Q, R> call;
        synchronized (this) {
            call = real;
            requested = call == null ? (int) Math.min(Integer.MAX_VALUE, (long) requested + messages) : 0;
        }
        if (call != null) {
            call.request(messages);
        }
    }

    @Override
    public void sendMessage(Q sent) {
        message = method.getType().clientSendsOneMessage() ? sent : null;
        forward(call -> call.sendMessage(sent));
    }

    @Override
    public void halfClose() {
        forward(ClientCall::halfClose);
    }

    @Override
    public void cancel(@Nullable String why, @Nullable Throwable cause) {
        forward(call -> call.cancel(why, cause));
    }

    private void forward(Consumer<ClientCall<Q, R>> action) {
        startIfDeferred();
        if (real instanceof ClientCall<Q, R> call) {
            action.accept(call);
        }
    }

    @Override
    public void setMessageCompression(boolean enabled) {
        compression = enabled;
        if (real instanceof ClientCall<Q, R> call) {
            call.setMessageCompression(enabled);
        }
    }

    @Override
    public boolean isReady() {
        return real instanceof ClientCall<Q, R> call ? call.isReady() : heldBack == null;
    }

    @Override
    public Attributes getAttributes() {
        return real instanceof ClientCall<Q, R> call ? call.getAttributes() : Attributes.EMPTY;
    }

    @Override
    public String host() {
        return next.authority();
    }

    @Override
    public String endpoint() {
        return method.getFullMethodName();
    }

    @Override
    public Object refusedWith(String status, Duration retryAfter) {
        return (status.equals(Status.Code.UNAVAILABLE.name()) ? Status.UNAVAILABLE : Status.RESOURCE_EXHAUSTED)
                .withDescription("It was not sent, because its host refuses most calls.").asException();
    }

    @Override
    public boolean isEffect() {
        return !method.isIdempotent();
    }

    @Override
    public Object address() {
        return List.of(host(), endpoint());
    }

    @Override
    public @Nullable Object body() {
        return message instanceof byte[] bytes ? ByteBuffer.wrap(bytes.clone()) : message;
    }
}
