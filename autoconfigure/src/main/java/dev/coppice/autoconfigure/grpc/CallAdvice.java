package dev.coppice.autoconfigure.grpc;

import dev.coppice.OverloadedException;
import dev.coppice.autoconfigure.retry.Downstreams;
import dev.coppice.autoconfigure.retry.FailedCalls;
import dev.coppice.autoconfigure.retry.Refusal;
import dev.coppice.spi.Caller;
import io.grpc.Metadata;
import io.grpc.Status;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a served call tells its caller of overload, and passes on of its own calls.
 *
 * @param accepts whether callers are told when to retry
 * @param retryAfter what they are told after a refusal of this service's
 */
record CallAdvice(Downstreams downstreams, boolean accepts, Duration retryAfter) {

    /** Returns the refusal of a downstream that {@code thrown} reports, if the call may pass that on. */
    @Nullable Refusal refusalBehind(@Nullable Throwable thrown, @Nullable Caller tree) {
        return downstreams.isOn() && thrown != null && tree != null
                ? FailedCalls.of(tree).refusalBehind(thrown, tree) : null;
    }

    void addShedding(Metadata trailers) {
        if (accepts && downstreams.sheds()) {
            GrpcMetadata.set(trailers, GrpcMetadata.SHEDDING, "on");
        }
    }

    void addPushback(Metadata trailers, Status status, @Nullable Refusal refusal, @Nullable Caller tree) {
        if (accepts && tree != null && FailedCalls.of(tree).retryCannotHelp()) {
            GrpcMetadata.set(trailers, GrpcMetadata.PUSHBACK, GrpcMetadata.NO_RETRY);
            return;
        }
        Duration pause = refusal != null ? refusal.retryAfter()
                : accepts && status.getCause() instanceof OverloadedException ? retryAfter : Duration.ZERO;
        if (pause.isPositive() && Statuses.isRefusal(status)) {
            GrpcMetadata.set(trailers, GrpcMetadata.PUSHBACK, Long.toString(pause.toMillis()));
        }
    }
}
