package dev.coppice.autoconfigure.httpclient;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.Future;
import org.apache.hc.core5.concurrent.Cancellable;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpResponse;

/**
 * Stops each client's exchange where an interrupt does not. Apache's ignores one on a platform thread, and can lose a
 * pooled connection to one. Jetty's leaves its request running. Spring's stream over Reactor Netty spins on one.
 */
final class Aborts {

    private static final String REACTOR = "ReactorClientHttpResponse";

    private Aborts() {}

    /** Any thread may call it. */
    static void abort(ClientHttpRequest request, @Nullable ClientHttpResponse response) {
        if (request instanceof AdaptedRequest adapted) {
            adapted.abort();
            return;
        }
        Object own = unbuffered(request);
        switch (own.getClass().getSimpleName()) {
            case "HttpComponentsClientHttpRequest" -> Apache.abort(field(own, "httpRequest"));
            case "JettyClientHttpRequest" -> Jetty.abort(field(own, "request"));
            default -> closeBodyIf(REACTOR, response);
        }
    }

    /** Returns what closes a response that the request's execution has dropped. */
    static Runnable watchForLostResponse(ClientHttpRequest request) {
        Object own = unbuffered(request);
        return own.getClass().getSimpleName().equals("JdkClientHttpRequest") ? JdkExchange.watch(own) : () -> {};
    }

    /** Opens a body that {@link #abort} has to close, because two threads could each open one. */
    static void prepare(ClientHttpResponse response) throws IOException {
        ClientHttpResponse own = unbuffered(response);
        if (own.getClass().getSimpleName().equals(REACTOR)) {
            own.getBody();
        }
    }

    /** For the thread that reads. The JDK's response would otherwise read all of its body as it closes. */
    static void closeWithoutReading(ClientHttpResponse response) {
        closeBodyIf("JdkClientHttpResponse", response);
    }

    private static void closeBodyIf(String type, @Nullable ClientHttpResponse response) {
        if (response != null && unbuffered(response).getClass().getSimpleName().equals(type)) {
            try {
                unbuffered(response).getBody().close();
            } catch (IOException | IllegalStateException brokenOrNotYetSubscribed) {
                // It counts as closed all the same.
            }
        }
    }

    static Object unbuffered(ClientHttpRequest request) {
        return request.getClass().getSimpleName().equals("BufferingClientHttpRequestWrapper")
                ? field(request, "request") : request;
    }

    private static ClientHttpResponse unbuffered(ClientHttpResponse response) {
        return response.getClass().getSimpleName().equals("BufferingClientHttpResponseWrapper")
                ? (ClientHttpResponse) field(response, "response") : response;
    }

    /** Spring and Feign keep each client's own objects to themselves. */
    static Object field(Object owner, String name) {
        return requireNonNull(new DirectFieldAccessor(owner).getPropertyValue(name));
    }

    private static final class Apache {
        static void abort(Object request) {
            if (request instanceof Cancellable cancellable) {
                cancellable.cancel();
            }
        }
    }

    private static final class Jetty {
        static void abort(Object request) {
            Future<Boolean> _ = ((org.eclipse.jetty.client.Request) request)
                    .abort(new InterruptedIOException("The caller was cancelled."));
        }
    }
}
