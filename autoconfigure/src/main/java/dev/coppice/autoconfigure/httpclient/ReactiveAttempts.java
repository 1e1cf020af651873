package dev.coppice.autoconfigure.httpclient;

import dev.coppice.OverloadedException;
import dev.coppice.autoconfigure.propagation.CallContext;
import dev.coppice.autoconfigure.resilience4j.RetryGuard;
import dev.coppice.autoconfigure.retry.Attempt;
import dev.coppice.autoconfigure.retry.Downstreams;
import dev.coppice.autoconfigure.retry.Failure;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.function.Function;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeStrategies;
import org.springframework.web.reactive.function.client.WebClientRequestException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The {@link Attempt}s at one call of a {@code WebClient}. */
record ReactiveAttempts(Downstreams downstreams, CallOwner owner, ClientRequest request, boolean listed) {

    /** Subscribes to what {@code send} makes of the request, unless the call is held back. */
    Mono<ClientResponse> attempt(Function<ClientRequest, Mono<ClientResponse>> send) {
        Attempt attempt = newAttempt();
        if (attempt.begin() instanceof Object replay) {
            RetryGuard.forbidRetries();
            return replay(replay);
        }
        return send.apply(!listed ? request : ClientRequest.from(request).attribute(CallContext.HEADER,
                        new Sending(attempt, request.url(), attempt.context(owner.timeLeft()).format())).build())
                .doOnError(WebClientRequestException.class, failure -> attempt.fail(Failure.of(failure)))
                .map(response -> judge(attempt, response));
    }

    /** As {@link BlockingAttempt#aroundALimit}. */
    Mono<ClientResponse> aroundALimit(Mono<ClientResponse> limited) {
        Attempt attempt = newAttempt();
        return attempt.check() instanceof Object replay ? replay(replay)
                : limited.doOnError(OverloadedException.class, attempt::noteRefusedLocally);
    }

    private Attempt newAttempt() {
        // A body is encoded only once there is a connection, so this compares what its inserter holds.
        return downstreams.attempt(owner.caller(), new HttpOutboundCall(
                request.method(), request.url(), () -> ValueSnapshot.of(request.body())), owner.awaited());
    }

    private ClientResponse judge(Attempt attempt, ClientResponse response) {
        if (listed && !response.headers().header(HttpOverload.SHEDDING_HEADER).isEmpty()) {
            attempt.noteThatTheHostSheds();
        }
        if (!HttpOverload.isFailure(response.statusCode().value())) {
            attempt.succeed();
            return response;
        }
        Saved saved = new Saved(response.statusCode(), HttpHeaders.copyOf(response.headers().asHttpHeaders()),
                response.strategies(), response.request(), new ByteArrayOutputStream());
        attempt.fail(HttpOverload.describe(saved.status, saved.headers, saved));
        return response.mutate().body(body -> body.doOnNext(saved::add)).build();
    }

    private static Mono<ClientResponse> replay(Object replay) {
        return switch (replay) {
            case Throwable earlier -> Mono.error(earlier);
            case SavedResponse bare ->
                Mono.just(ClientResponse.create(bare.status()).headers(copy -> copy.addAll(bare.headers())).build());
            default -> Mono.just(((Saved) replay).toResponse());
        };
    }

    /** As {@link SavedResponse}, with as much of the body as the application has read. */
    private record Saved(HttpStatusCode status, HttpHeaders headers, ExchangeStrategies strategies,
            org.springframework.http.HttpRequest request, ByteArrayOutputStream body) {

        void add(DataBuffer part) {
            int length = Math.min(part.readableByteCount(), SavedResponse.MAX_BYTES + 1 - body.size());
            byte[] bytes = new byte[length];
            part.toByteBuffer(part.readPosition(), ByteBuffer.wrap(bytes), 0, length);
            body.writeBytes(bytes);
        }

        ClientResponse toResponse() {
            byte[] bytes = body.toByteArray();
            return ClientResponse.create(status, strategies).headers(copy -> copy.addAll(headers)).request(request)
                    .body(bytes.length == 0 || bytes.length > SavedResponse.MAX_BYTES ? Flux.empty()
                            : Flux.<DataBuffer>just(DefaultDataBufferFactory.sharedInstance.wrap(bytes))).build();
        }
    }
}
