package dev.coppice.autoconfigure.grpc;

import dev.coppice.autoconfigure.propagation.Propagation;
import dev.coppice.autoconfigure.retry.Downstreams;
import dev.coppice.spi.Caller;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.MethodDescriptor;

/** Puts an {@link AttemptedCall} around {@code inner}, while retries are being watched. */
record ClientAttempts(Downstreams downstreams, Propagation propagation, ClientInterceptor inner)
        implements ClientInterceptor {

    @Override
    public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
        return downstreams.isOn() && Caller.current() instanceof Caller caller
                ? new AttemptedCall<>(this, caller, method, options, next) : inner.interceptCall(method, options, next);
    }
}
