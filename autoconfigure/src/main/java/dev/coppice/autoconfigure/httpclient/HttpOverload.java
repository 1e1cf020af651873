package dev.coppice.autoconfigure.httpclient;

import dev.coppice.autoconfigure.retry.Failure;
import dev.coppice.spi.Caller;
import java.time.Duration;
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

    /** With this header and value, a failure says that a retry cannot help. */
    public static final String RETRY_HEADER = "Coppice-Retry";
    public static final String NO_RETRY = "no";
    /** With this header, any answer says that its service sheds its own overload. */
    public static final String SHEDDING_HEADER = "Coppice-Shedding";

    private static final long LONGEST_PAUSE = Duration.ofDays(1).toSeconds();

    private HttpOverload() {}

    /** Returns true for a status that clients retry. */
    public static boolean isFailure(int status) {
        return status / 100 == 5 || status == HttpStatus.TOO_MANY_REQUESTS.value();
    }

    /** Tells the caller's profile of a response. */
    static void noteStatus(Caller caller, String host, HttpStatusCode status) {
        caller.noteCallEnded(host, isFailure(status.value()) ? Integer.toString(status.value()) : null);
    }

    /** The same for a call that got none. A timeout at the client's own pool says nothing of the host. */
    static void noteFailure(Caller caller, String host, Throwable failure) {
        String name = failure.getClass().getSimpleName();
        if (!name.equals("ConnectionRequestTimeoutException") && !name.startsWith("PoolAcquire")) {
            caller.noteCallEnded(host, name);
        }
    }

    /** Describes a response with such a status. */
    static Failure describe(HttpStatusCode status, HttpHeaders headers, Object replay) {
        return new Failure(replay, isSignal(status) ? Integer.toString(status.value()) : null,
                Duration.ofSeconds(Math.clamp(secondsToWait(headers), 0, LONGEST_PAUSE)),
                NO_RETRY.equals(headers.getFirst(RETRY_HEADER)));
    }

    private static long secondsToWait(HttpHeaders headers) {
        try {
            return headers.getFirst(HttpHeaders.RETRY_AFTER) instanceof String value && value.matches("\\d+")
                    ? Long.parseLong(value)
                    : Math.ceilDiv(headers.getFirstDate(HttpHeaders.RETRY_AFTER) - System.currentTimeMillis(), 1000);
        } catch (IllegalArgumentException malformed) {
            return 0;
        }
    }

    /** Returns what a limit, its breaker and its retry are told of a 429 or a 5xx, and null for another status. */
    static @Nullable HttpStatusCodeException failureOf(HttpStatusCode status, HttpHeaders headers) {
        if (!isFailure(status.value())) {
            return null;
        }
        return status.is5xxServerError() ? HttpServerErrorException.create(status, "", headers, new byte[0], null)
                : HttpClientErrorException.create(status, "", headers, new byte[0], null);
    }

    public static boolean isSignal(Throwable thrown) {
        return thrown instanceof RestClientResponseException answer && isSignal(answer.getStatusCode());
    }

    static boolean isSignal(HttpStatusCode status) {
        return status.isSameCodeAs(HttpStatus.TOO_MANY_REQUESTS) || status.isSameCodeAs(HttpStatus.SERVICE_UNAVAILABLE);
    }
}
