package dev.coppice.autoconfigure.httpclient;

import dev.coppice.autoconfigure.retry.OutboundCall;
import dev.coppice.autoconfigure.support.Authorities;
import java.net.URI;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpMethod;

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
