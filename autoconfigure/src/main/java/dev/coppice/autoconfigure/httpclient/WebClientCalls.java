package dev.coppice.autoconfigure.httpclient;

import dev.coppice.CancellationToken;
import dev.coppice.Limit;
import dev.coppice.autoconfigure.propagation.Propagation;
import dev.coppice.autoconfigure.retry.Downstreams;
import dev.coppice.autoconfigure.support.Authorities;
import dev.coppice.autoconfigure.support.Proxies;
import dev.coppice.spi.Caller;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.WebClientRequestException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * Names the calls of a {@link WebClient}, and puts them under their limit. It stops none itself, since others may share
 * a call: a caller that is cut cancels its subscription.
 *
 * @param group that of an HTTP service client
 */
record WebClientCalls(Supplier<ClientPolicies> policies, Supplier<Propagation> propagation, @Nullable String group)
        implements ExchangeFilterFunction {

    /** Makes this the last filter, so that each attempt of the application's filters is one call. */
    WebClient.Builder addTo(WebClient.Builder builder) {
        if (propagation.get().sends()) {
            ContextConnector.addTo(builder);
        }
        builder.defaultRequest(request -> {
            if (policies.get().downstreams.isOn()) {
                CallOwner.prepare(request);
            }
        });
        return builder.filters(filters -> {
            ExchangeFilterFunction own = filters.stream()
                    .filter(filter -> filter instanceof WebClientCalls other && other.group != null).findFirst()
                    .orElse(this);
            filters.removeIf(WebClientCalls.class::isInstance);
            filters.add(own);
        });
    }

    /** Returns a builder that covers each client that it builds. */
    WebClient.Builder covering(WebClient.Builder builder) {
        return Proxies.around(WebClient.Builder.class, builder, call -> switch (call.getMethod().getName()) {
            case "build" -> addTo(builder.clone()).build(); // Threads may share the builder.
            case "clone" -> covering(builder.clone());
            default -> call.proceed();
        });
    }

    @Override
    public Mono<ClientResponse> filter(ClientRequest request, ExchangeFunction next) {
        return Mono.deferContextual(context -> {
            Caller caller = callerIn(context);
            CallPolicy policy = policies.get().of(request.url(), group);
            ReactiveAttempts attempts = policy.downstreams() instanceof Downstreams downstreams
                    && CallOwner.of(request, caller, context, policy.listed()) instanceof CallOwner owner
                    ? new ReactiveAttempts(downstreams, owner, request, policy.listed()) : null;
            Mono<ClientResponse> exchange = Mono.defer(() -> attempts != null
                    ? attempts.attempt(sent -> named(attempts.owner().caller(), sent, next))
                    : caller == null ? next.exchange(request) : named(caller, request, next));
            if (!(policy.limit() instanceof Limit limit)) {
                return exchange;
            }
            Mono<ClientResponse> limited = LimitedSubscription.of(limit, caller, request, exchange);
            return attempts == null ? limited : attempts.aroundALimit(limited);
        });
    }

    /** A handler's {@code Mono} or {@code Flux} has its caller in its context. */
    static @Nullable Caller callerIn(ContextView context) {
        return CarriedCaller.find() instanceof Caller found ? found
                : context.<Caller>getOrEmpty(Caller.class).orElse(null);
    }

    private static Mono<ClientResponse> named(Caller caller, ClientRequest request, ExchangeFunction next) {
        String host = Authorities.of(request.url());
        if (!HttpMethods.isSafe(request.method().name())) {
            caller.noteEffect(request.method() + " to " + host);
        }
        return Mono.using(() -> new OpenWait(caller, host), _ -> next.exchange(request), OpenWait::close)
                .doOnNext(response -> HttpOverload.noteStatus(caller, host, response.statusCode()))
                .doOnError(WebClientRequestException.class, failure ->
                        HttpOverload.noteFailure(caller, host, failure.getMostSpecificCause()))
                .map(response -> response.mutate().body(body -> Flux.using(() -> new OpenWait(caller, host),
                        wait -> body.doOnNext(_ -> wait.renew()), OpenWait::close)).build());
    }

    /** The wait for a response's headers, or for the next part of its body. */
    private static final class OpenWait {

        private final Caller caller;
        private final String host;
        private CancellationToken.@Nullable Registration open;

        OpenWait(Caller caller, String host) {
            this.caller = caller;
            this.host = host;
            this.open = caller.noteOpenCall("http", host);
        }

        synchronized void renew() {
            if (open != null) {
                open.close();
                open = caller.noteOpenCall("http", host);
            }
        }

        synchronized void close() {
            if (open != null) {
                open.close();
                open = null;
            }
        }
    }
}
