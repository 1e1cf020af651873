package dev.coppice.autoconfigure.httpclient;

import dev.coppice.autoconfigure.retry.OutboundCall;
import dev.coppice.autoconfigure.support.Authorities;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;

/** An HTTP call, as the retry budget sees it. */
record HttpOutboundCall(HttpMethod method, URI uri, Supplier<@Nullable Object> bodies) implements OutboundCall {

    private static final Pattern ID = Pattern.compile("/[^/\\d]*\\d[^/]*");

    @Override
    public String host() {
        return Authorities.of(uri);
    }

    @Override
    public String endpoint() {
        return method + " " + ID.matcher(String.valueOf(uri.getRawPath())).replaceAll("/*");
    }

    @Override
    public Object refusedWith(String status, Duration retryAfter) {
        HttpStatus code = status.equals("429") ? HttpStatus.TOO_MANY_REQUESTS : HttpStatus.SERVICE_UNAVAILABLE;
        HttpHeaders headers = new HttpHeaders();
        headers.setContentLength(0);
        if (retryAfter.isPositive()) {
            headers.set(HttpHeaders.RETRY_AFTER, Long.toString(retryAfter.toSeconds()));
        }
        return new SavedResponse(code, code.getReasonPhrase(), headers, new byte[0]);
    }

    @Override
    public boolean isEffect() {
        return !HttpMethods.isSafe(method.name());
    }

    @Override
    public Object address() {
        return List.of(method, uri);
    }

    @Override
    public @Nullable Object body() {
        return bodies.get();
    }
}
