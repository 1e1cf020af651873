package dev.coppice.autoconfigure.httpclient;

import static java.util.Objects.requireNonNull;

import dev.coppice.Action;
import dev.coppice.Body;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Leaf;
import java.io.InterruptedIOException;
import java.util.concurrent.Future;
import org.apache.hc.core5.concurrent.Cancellable;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.http.client.ClientHttpRequest;

/**
 * One exchange, as a leaf. The interrupt still comes, and is all that the JDK's client needs. Apache's ignores it on a
 * platform thread, and Jetty's leaves its request running, so those two are aborted.
 */
record HttpCall(ClientHttpRequest request, String subject) implements Leaf {

    HttpCall(ClientHttpRequest request) {
        this(request, ClientLimits.authorityOf(request.getURI()));
    }

    @Override
    public String kind() {
        return "http";
    }

    /** Runs a step that may wait for the server. */
    <T extends @Nullable Object, X extends Throwable> T await(Body<T, X> step) throws X {
        return Caller.current() instanceof Caller caller ? caller.<T, X>call(this, step) : step.call();
    }

    <X extends Throwable> void run(Action<X> step) throws X {
        this.<Boolean, X>await(() -> {
            step.run();
            return true;
        });
    }

    @Override
    public void cancel() {
        abort(request);
    }

    /** Spring keeps each client's own request to itself. */
    private static void abort(Object request) {
        switch (request.getClass().getSimpleName()) {
            case "BufferingClientHttpRequestWrapper" -> abort(field(request, "request"));
            case "HttpComponentsClientHttpRequest" -> Apache.abort(field(request, "httpRequest"));
            case "JettyClientHttpRequest" -> Jetty.abort(field(request, "request"));
            default -> { }
        }
    }

    private static Object field(Object owner, String name) {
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
