package dev.coppice.autoconfigure.httpclient;

import java.util.function.Supplier;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;

/** What RFC 9110 says of each method. */
public final class HttpMethods {

    private HttpMethods() {}

    /** Returns true for a method that only reads. */
    public static boolean isSafe(String method) {
        return switch (method) {
            case "GET", "HEAD", "OPTIONS", "TRACE" -> true;
            default -> false;
        };
    }

    /** Returns true for an idempotent call. */
    static boolean mayRepeat(HttpMethod method, Supplier<HttpHeaders> headers) {
        return isSafe(method.name()) || method.equals(HttpMethod.PUT) || method.equals(HttpMethod.DELETE)
                || headers.get().containsHeader("Idempotency-Key");
    }
}
