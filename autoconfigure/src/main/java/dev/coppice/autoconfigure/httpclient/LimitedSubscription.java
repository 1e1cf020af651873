package dev.coppice.autoconfigure.httpclient;

import static java.util.Objects.requireNonNull;

import dev.coppice.Body;
import dev.coppice.Limit;
import dev.coppice.autoconfigure.resilience4j.RetryGuard;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Permit;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.web.client.HttpStatusCodeException;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.publisher.Sinks;

/**
 * One subscription to a {@code WebClient}'s call under a limit. A virtual thread waits for the permit and the headers,
 * so the limit's queue, breaker and retry work as for a blocking call, and no event loop is held up.
 *
 * <p>Cancelling the subscription interrupts that thread only in the limit's own waits, and never in the client or in
 * the subscriber. This object's lock decides which it is in.
 */
final class LimitedSubscription {

    private final @Nullable Caller caller;
    private final ClientRequest request;
    private final Mono<ClientResponse> exchange;
    private final Sinks.One<Boolean> cancellation = Sinks.one();

    // Guarded by this.
    private @Nullable Thread interruptible;
    private boolean cancelled;

    // Its thread only.
    private @Nullable ClientResponse last;
    private @Nullable HttpStatusCodeException verdict;

    private LimitedSubscription(@Nullable Caller caller, ClientRequest request, Mono<ClientResponse> exchange) {
        this.caller = caller;
        this.request = request;
        this.exchange = exchange;
    }

    static Mono<ClientResponse> of(
            Limit limit, @Nullable Caller caller, ClientRequest request, Mono<ClientResponse> exchange) {
        return Mono.<ClientResponse>create(sink -> {
            LimitedSubscription subscription =
                    new LimitedSubscription(caller, request, exchange.contextWrite(sink.contextView()));
            sink.onCancel(subscription::cancel);
            Thread.startVirtualThread(() -> subscription.run(limit, sink));
        }).doOnDiscard(ClientResponse.class, LimitedSubscription::discard);
    }

    private void cancel() {
        synchronized (this) {
            cancelled = true;
            if (interruptible != null) {
                interruptible.interrupt();
            }
        }
        cancellation.tryEmitValue(true).orThrow();
    }

    /** Returns true if the subscription has been cancelled. */
    private synchronized boolean setInterruptible(boolean now) {
        interruptible = now ? Thread.currentThread() : null;
        if (!now) {
            Thread.interrupted();
        }
        return cancelled;
    }

    private void run(Limit limit, MonoSink<ClientResponse> sink) {
        Throwable failure = null;
        try {
            if (!setInterruptible(true)) {
                Body<Boolean, RuntimeException> call = () -> limit.call(this::attempt);
                boolean _ = caller == null ? call.call()
                        : caller.<Boolean, RuntimeException>callOnItsBehalf(true, call);
            }
        } catch (Throwable thrown) {
            failure = thrown == verdict ? null : Exceptions.unwrap(thrown);
        }
        boolean unwanted = setInterruptible(false);
        if (unwanted || failure != null) {
            discard(last);
        }
        if (!unwanted && failure == null) {
            sink.success(last);
        } else if (!unwanted) {
            sink.error(requireNonNull(failure));
        }
    }

    private boolean attempt() {
        boolean unwanted = setInterruptible(false);
        try {
            discard(last);
            last = null;
            if (!HttpMethods.mayRepeat(request.method(), request::headers)) {
                RetryGuard.forbidRetries();
            }
            judge(unwanted ? null : exchange.takeUntilOther(cancellation.asMono()).block());
            return true;
        } finally {
            if (setInterruptible(true) && !BodyPermit.hasTimedOut(caller)) {
                Thread.currentThread().interrupt(); // So that the limit and its breaker do not blame the host.
            }
        }
    }

    private void judge(@Nullable ClientResponse response) {
        if (response == null) {
            RetryGuard.forbidRetries();
            throw new CancellationException("The call's subscription was cancelled.");
        }
        last = response;
        HttpHeaders headers = response.headers().asHttpHeaders();
        if (HttpOverload.failureOf(response.statusCode(), headers) instanceof HttpStatusCodeException failure) {
            verdict = failure;
            throw failure;
        }
        if (BodyPermit.isNeededFor(request.method(), response.statusCode(), headers)) {
            BodyPermit permit = BodyPermit.keep();
            last = response.mutate().body(body -> Flux.using(() -> permit, _ -> body.doOnNext(_ -> permit.noteBytes())
                    .doOnError(_ -> permit.release(Permit.Outcome.FAILED))
                    .doOnComplete(() -> permit.release(Permit.Outcome.SUCCEEDED)), this::giveUp)).build();
        }
    }

    private void giveUp(BodyPermit permit) {
        permit.release(BodyPermit.hasTimedOut(caller) ? Permit.Outcome.FAILED
                : permit.hasBytes() ? Permit.Outcome.SUCCEEDED : Permit.Outcome.IGNORED);
    }

    /** It does not read the rest, which may never end. */
    static void discard(@Nullable ClientResponse response) {
        if (response != null) {
            response.bodyToFlux(DataBuffer.class).subscribe(DataBufferUtils::release, _ -> {}).dispose();
        }
    }
}
