package dev.coppice.autoconfigure.grpc;

import dev.coppice.autoconfigure.retry.Attempt;
import io.grpc.ClientStreamTracer;
import io.grpc.Metadata;
import org.jspecify.annotations.Nullable;

/**
 * Puts the retries of a channel's own policy under the budget. They happen beneath every interceptor, but a tracer sees
 * each attempt, and gRPC obeys a pushback that the tracer adds to its trailers.
 */
final class OwnRetries extends ClientStreamTracer.Factory {

    private final Attempt attempt;
    /** The last trailers that a server has sent, and the pushback that they came with. */
    private volatile @Nullable Metadata received;
    private volatile @Nullable String pushback;

    OwnRetries(Attempt attempt) {
        this.attempt = attempt;
    }

    @Override
    public ClientStreamTracer newClientStreamTracer(ClientStreamTracer.StreamInfo stream, Metadata headers) {
        if (stream.getPreviousAttempts() > 0 && !stream.isTransparentRetry()) {
            attempt.noteOwnRetry();
        }
        return new ClientStreamTracer() {
            @Override
            public void inboundTrailers(Metadata trailers) {
                pushback = trailers.get(GrpcMetadata.PUSHBACK);
                received = trailers;
                if (attempt.isOverBudget()) {
                    GrpcMetadata.set(trailers, GrpcMetadata.PUSHBACK, GrpcMetadata.NO_RETRY);
                }
            }
        };
    }

    /** Gives the application the trailers as the server sent them. Returns false if no server did. */
    @SuppressWarnings("ReferenceEquality")
    boolean restore(Metadata trailers) {
        if (trailers != received) {
            return false;
        }
        GrpcMetadata.set(trailers, GrpcMetadata.PUSHBACK, pushback);
        return true;
    }
}
