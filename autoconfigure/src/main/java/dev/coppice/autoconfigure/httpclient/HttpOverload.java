package dev.coppice.autoconfigure.httpclient;

import org.springframework.http.HttpStatus;
import org.springframework.web.client.RestClientResponseException;

/** The answers by which an HTTP server says that it is overloaded. */
public final class HttpOverload {

    private HttpOverload() {}

    public static boolean isSignal(Throwable thrown) {
        return thrown instanceof RestClientResponseException answer
                && (answer.getStatusCode().isSameCodeAs(HttpStatus.TOO_MANY_REQUESTS)
                        || answer.getStatusCode().isSameCodeAs(HttpStatus.SERVICE_UNAVAILABLE));
    }
}
