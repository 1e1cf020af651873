package dev.coppice.autoconfigure.httpclient;

import dev.coppice.Limit;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpResponse;

/**
 * A call of a blocking client that is not Spring's, in the form of Spring's. So it gets the same limit, leaf and
 * cleanup as a call of {@code RestClient}.
 */
abstract class AdaptedRequest implements ClientHttpRequest {

    private static final ScopedValue<AdaptedRequest> SENDING = ScopedValue.newInstance();

    private final HttpMethod method;
    private final URI uri;
    private volatile @Nullable Runnable abort;
    private volatile boolean aborted;

    AdaptedRequest(String method, URI uri) {
        this.method = HttpMethod.valueOf(method);
        this.uri = uri;
    }

    /** Returns the call that this thread is sending, for a client beneath it that can abort it. */
    static @Nullable AdaptedRequest beingSent() {
        return SENDING.isBound() ? SENDING.get() : null;
    }

    /** Makes one attempt with the client. */
    abstract ClientHttpResponse send() throws IOException;

    /** Returns what tells a repeat of this call from another call to its address, or null if that cannot be read. */
    abstract byte @Nullable [] content();

    /** Runs the call. If it is held back, the response is not from {@link #send}. */
    final ClientHttpResponse run(CallPolicy policy) throws IOException {
        Supplier<CallIdentity> identity =
                () -> CallIdentity.of(this, Objects.requireNonNullElse(content(), new byte[0]));
        HttpOutboundCall outbound = new HttpOutboundCall(method, uri,
                () -> content() instanceof byte[] body ? CallIdentity.checksumOf(body) : null);
        BlockingCall call =
                new BlockingCall(this, policy, outbound, () -> identity.get().bodyChecksum(), this::execute);
        ClientHttpResponse response = CleanupExchange.run(identity, policy.limit() instanceof Limit limit
                ? () -> new LimitedExchange(limit, policy.downstreams()).run(outbound, identity, call::attempt)
                : call::attempt);
        response.getStatusCode(); // That tells the profile, and the client reads its own response's.
        return response;
    }

    @Override
    public final ClientHttpResponse execute() throws IOException {
        return ScopedValue.where(SENDING, this).call(this::send);
    }

    /** Says how another thread can stop the call from now on. The action may run twice. */
    final void abortWith(Runnable action) {
        abort = action;
        if (aborted) { // Pairs with abort(): each writes its own field, and then reads the other's.
            action.run();
        }
    }

    final void abort() {
        aborted = true;
        if (abort instanceof Runnable action) {
            action.run();
        }
    }

    @Override
    public final HttpMethod getMethod() {
        return method;
    }

    @Override
    public final URI getURI() {
        return uri;
    }

    @Override
    public final Map<String, Object> getAttributes() {
        return Map.of();
    }

    @Override
    public final OutputStream getBody() {
        throw new UnsupportedOperationException("Its client has the body.");
    }

    static HttpHeaders headersOf(Map<String, ? extends Collection<String>> given) {
        HttpHeaders headers = new HttpHeaders();
        given.forEach((name, values) -> headers.addAll(name, new ArrayList<>(values)));
        return headers;
    }
}
