package dev.coppice.autoconfigure.httpclient;

import dev.coppice.Body;
import dev.coppice.autoconfigure.propagation.CallContext;
import dev.coppice.autoconfigure.retry.Attempt;
import dev.coppice.autoconfigure.support.Authorities;
import java.io.IOException;
import java.net.URI;
import org.jspecify.annotations.Nullable;
import org.springframework.http.client.ClientHttpResponse;

/**
 * The attempt that a thread is sending, for the client beneath it.
 *
 * @param context the value of {@link CallContext#HEADER}, if {@code uri} is to be sent one
 */
record Sending(Attempt attempt, URI uri, @Nullable String context) {

    private static final ScopedValue<Sending> CURRENT = ScopedValue.newInstance();

    static @Nullable Sending current() {
        return CURRENT.isBound() ? CURRENT.get() : null;
    }

    /** Returns the header for a request to {@code target}, which a redirect or a wrapper may have chosen. */
    static @Nullable String contextFor(URI target) {
        return current() instanceof Sending sending
                && Authorities.withPort(target).equals(Authorities.withPort(sending.uri)) ? sending.context : null;
    }

    ClientHttpResponse during(Body<ClientHttpResponse, IOException> send) throws IOException {
        return ScopedValue.where(CURRENT, this).call(send::call);
    }
}
