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
    private volatile @Nullable Metadata changed;
    private volatile @Nullable String fromTheServer;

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
                if (attempt.isOverBudget()) {
                    fromTheServer = trailers.get(GrpcMetadata.PUSHBACK);
                    changed = trailers;
                    GrpcMetadata.set(trailers, GrpcMetadata.PUSHBACK, GrpcMetadata.NO_RETRY);
                }
            }
        };
    }

    /** Gives the application the trailers as the server sent them. */
    @SuppressWarnings("ReferenceEquality")
    void restore(Metadata trailers) {
        if (trailers == changed) {
            GrpcMetadata.set(trailers, GrpcMetadata.PUSHBACK, fromTheServer);
        }
    }
}
