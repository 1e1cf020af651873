package dev.coppice.autoconfigure.httpclient;

import static java.util.Objects.requireNonNull;

import dev.coppice.Body;
import dev.coppice.Limit;
import dev.coppice.autoconfigure.retry.Downstreams;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import java.io.IOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpRequest;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.web.client.HttpStatusCodeException;

/**
 * Holds a permit until the response's body has ended. The limit, its breaker and its retry hear of a 429 or a 5xx as
 * they would from code that calls the client, which still gets that response for its handlers.
 */
record LimitedExchange(Limit limit, @Nullable Downstreams downstreams) implements ClientHttpRequestInterceptor {

    @Override
    public ClientHttpResponse intercept(HttpRequest request, byte[] body, ClientHttpRequestExecution execution)
            throws IOException {
        return run(new HttpOutboundCall(request.getMethod(), request.getURI(), () -> CallIdentity.checksumOf(body)),
                () -> CallIdentity.of(request, body), () -> execution.execute(request, body));
    }

    ClientHttpResponse run(HttpOutboundCall call, Supplier<CallIdentity> identity,
            Body<ClientHttpResponse, IOException> exchange) throws IOException {
        Body<ClientHttpResponse, IOException> limited = () -> withAPermit(call.method(), identity, exchange);
        return downstreams != null && Caller.current() instanceof Caller caller
                ? BlockingAttempt.of(downstreams, caller, call).aroundALimit(limited) : limited.call();
    }

    private ClientHttpResponse withAPermit(HttpMethod method, Supplier<CallIdentity> identity,
            Body<ClientHttpResponse, IOException> exchange) throws IOException {
        Attempts attempts = new Attempts();
        try {
            limit.<IOException>run(() -> attempts.judge(method, exchange));
        } catch (Throwable failure) {
            if (failure != attempts.verdict) {
                attempts.discard();
                if (Caller.current() instanceof Caller caller && caller.cancellation() instanceof Cancellation cut) {
                    cut.noteCut(identity.get()); // It may have been waiting for its permit.
                }
                throw failure;
            }
        }
        return requireNonNull(attempts.last);
    }

    private static final class Attempts {
        @Nullable ClientHttpResponse last;
        @Nullable HttpStatusCodeException verdict;

        void judge(HttpMethod method, Body<ClientHttpResponse, IOException> exchange) throws IOException {
            discard();
            ClientHttpResponse response = exchange.call();
            last = response;
            HttpStatusCode status = response.getStatusCode();
            if (HttpOverload.failureOf(status, response.getHeaders()) instanceof HttpStatusCodeException failure) {
                last = new ErrorResponse(response);
                verdict = failure;
                throw failure;
            }
            if (BodyPermit.isNeededFor(method, status, response.getHeaders())) {
                last = new LimitedResponse(response, BodyPermit.keep());
            }
        }

        void discard() {
            if (last != null) {
                last.close();
                last = null;
            }
        }
    }
}
