package dev.coppice.autoconfigure.grpc;

import dev.coppice.autoconfigure.httpclient.HttpOverload;
import dev.coppice.autoconfigure.propagation.CallContext;
import dev.coppice.autoconfigure.retry.Failure;
import io.grpc.Metadata;
import io.grpc.Status;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The metadata that travels between services. gRPC carries the deadline itself. */
final class GrpcMetadata {

    static final Metadata.Key<String> CONTEXT = Metadata.Key.of(CallContext.HEADER, Metadata.ASCII_STRING_MARSHALLER);
    /** gRPC's own trailer: the milliseconds until a retry, or a negative number for none. */
    static final Metadata.Key<String> PUSHBACK =
            Metadata.Key.of("grpc-retry-pushback-ms", Metadata.ASCII_STRING_MARSHALLER);
    static final Metadata.Key<String> SHEDDING =
            Metadata.Key.of(HttpOverload.SHEDDING_HEADER, Metadata.ASCII_STRING_MARSHALLER);
    static final String NO_RETRY = "-1";

    private GrpcMetadata() {}

    static void set(Metadata metadata, Metadata.Key<String> key, @Nullable String value) {
        metadata.discardAll(key);
        if (value != null) {
            metadata.put(key, value);
        }
    }

    static Metadata copyOf(Metadata metadata) {
        Metadata copy = new Metadata();
        copy.merge(metadata);
        return copy;
    }

    /** A connection that breaks is {@code UNAVAILABLE} too, so only a status {@code fromTheServer} is a refusal. */
    static Failure describe(Status status, Metadata trailers, boolean fromTheServer) {
        long millis = trailers.get(PUSHBACK) instanceof String value && value.matches("-?\\d{1,9}")
                ? Long.parseLong(value) : 0;
        boolean refused = fromTheServer && Statuses.isRefusal(status);
        return new Failure(status.asException(copyOf(trailers)), refused ? status.getCode().name() : null,
                Duration.ofMillis(Math.max(0, millis)), millis < 0);
    }
}
