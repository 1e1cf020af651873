package dev.coppice.autoconfigure.httpclient;

import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.HttpServerErrorException;
import org.springframework.web.client.HttpStatusCodeException;
import org.springframework.web.client.RestClientResponseException;

/** The answers by which an HTTP server says that it is overloaded. */
public final class HttpOverload {

    private HttpOverload() {}

    /** Returns what a limit, its breaker and its retry are told of a 429 or a 5xx, and null for another status. */
    static @Nullable HttpStatusCodeException failureOf(HttpStatusCode status, HttpHeaders headers) {
        return status.is5xxServerError() ? HttpServerErrorException.create(status, "", headers, new byte[0], null)
                : status.isSameCodeAs(HttpStatus.TOO_MANY_REQUESTS)
                        ? HttpClientErrorException.create(status, "", headers, new byte[0], null) : null;
    }

    public static boolean isSignal(Throwable thrown) {
        return thrown instanceof RestClientResponseException answer && isSignal(answer.getStatusCode());
    }

    static boolean isSignal(HttpStatusCode status) {
        return status.isSameCodeAs(HttpStatus.TOO_MANY_REQUESTS) || status.isSameCodeAs(HttpStatus.SERVICE_UNAVAILABLE);
    }
}
