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
 * An attempt that is being sent, for the client beneath it.
 *
 * @param context the value of {@link CallContext#HEADER}, if {@code uri} is to be sent one
 */
record Sending(Attempt attempt, URI uri, @Nullable String context) {

    private static final ScopedValue<Sending> CURRENT = ScopedValue.newInstance();

    static @Nullable Sending current() {
        return CURRENT.isBound() ? CURRENT.get() : null;
    }

    /** Returns the header for this thread's request to {@code target}. */
    static @Nullable String contextFor(URI target) {
        return current() instanceof Sending sending ? sending.contextIfFor(target) : null;
    }

    /** A redirect, or a wrapper of the application's, may have chosen another host. */
    @Nullable String contextIfFor(URI target) {
        return context != null && Authorities.withPort(target).equals(Authorities.withPort(uri)) ? context : null;
    }

    ClientHttpResponse during(Body<ClientHttpResponse, IOException> send) throws IOException {
        return ScopedValue.where(CURRENT, this).call(send::call);
    }
}
