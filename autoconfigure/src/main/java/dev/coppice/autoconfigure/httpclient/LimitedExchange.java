package dev.coppice.autoconfigure.httpclient;

import static java.util.Objects.requireNonNull;

import dev.coppice.Body;
import dev.coppice.Limit;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpRequest;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.HttpServerErrorException;
import org.springframework.web.client.HttpStatusCodeException;

/**
 * Holds a permit until the response's headers have come, or an error's body. The limit, its breaker and its retry hear
 * of a 429 or a 5xx as they would from code that calls the client, which still gets that response for its handlers.
 */
record LimitedExchange(Limit limit) implements ClientHttpRequestInterceptor {

    @Override
    public ClientHttpResponse intercept(HttpRequest request, byte[] body, ClientHttpRequestExecution execution)
            throws IOException {
        Attempts attempts = new Attempts();
        try {
            limit.<IOException>run(() -> attempts.judge(() -> execution.execute(request, body)));
        } catch (Throwable failure) {
            if (failure != attempts.verdict) {
                attempts.discard();
                if (Caller.current() instanceof Caller caller && caller.cancellation() instanceof Cancellation cut) {
                    cut.noteCut(CallIdentity.of(request, body)); // It may have been waiting for its permit.
                }
                throw failure;
            }
        }
        return requireNonNull(attempts.last);
    }

    private static final class Attempts {
        @Nullable ClientHttpResponse last;
        @Nullable HttpStatusCodeException verdict;

        void judge(Body<ClientHttpResponse, IOException> exchange) throws IOException {
            discard();
            ClientHttpResponse response = exchange.call();
            last = response;
            HttpStatusCode status = response.getStatusCode();
            if (status.is5xxServerError() || status.isSameCodeAs(HttpStatus.TOO_MANY_REQUESTS)) {
                last = new ErrorResponse(response);
                verdict = status.is5xxServerError()
                        ? HttpServerErrorException.create(status, "", response.getHeaders(), new byte[0], null)
                        : HttpClientErrorException.create(status, "", response.getHeaders(), new byte[0], null);
                throw verdict;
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
