package dev.coppice.autoconfigure.httpclient;

import dev.coppice.Body;
import dev.coppice.DeadlineExceededException;
import dev.coppice.Tasks;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import java.io.IOException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.springframework.http.HttpRequest;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;

/**
 * Lets a cancelled caller's calls go out during its grace, so that a {@code finally} block works. Two sorts fail at
 * once: a repeat of a call that was cut, and a read by code that has yet to learn of its cancellation.
 */
final class CleanupExchange implements ClientHttpRequestInterceptor {

    @Override
    public ClientHttpResponse intercept(HttpRequest request, byte[] body, ClientHttpRequestExecution execution)
            throws IOException {
        return run(() -> CallIdentity.of(request, body), () -> execution.execute(request, body));
    }

    static ClientHttpResponse run(Supplier<CallIdentity> identity, Body<ClientHttpResponse, IOException> exchange)
            throws IOException {
        if (!(Caller.current() instanceof Caller caller && caller.cancellation() instanceof Cancellation cut)) {
            return exchange.call();
        }
        CallIdentity call = identity.get();
        if (cut.hasCut(call) || (call.isSafe() && !cut.isNoticed())) {
            throw call.cutBy(cut);
        }
        if (!call.isSafe()) {
            caller.beginEffect(call.describe());
        }
        return caller.cancellation() == null // An effect lets an all-or-nothing request run to its end.
                ? exchange.call() : duringGrace(cut, call, exchange);
    }

    /** Runs a step in a shield that ends with the grace. Its failure leaves as a value, or it would outrank the cut. */
    static <T> T duringGrace(Cancellation cut, CallIdentity call, Body<T, IOException> step) throws IOException {
        FutureTask<T> outcome = new FutureTask<>(step::call);
        try {
            Tasks.shield(cut.graceLeft(), outcome::run);
        } catch (DeadlineExceededException graceIsOver) {
            throw call.cutBy(cut);
        }
        if (outcome.state() == Future.State.SUCCESS) {
            return outcome.resultNow();
        }
        throw switch (outcome.exceptionNow()) {
            case Error error -> throw error;
            case Throwable _ when cut.graceLeft().isZero() -> call.cutBy(cut);
            case RuntimeException failure -> throw failure;
            case IOException failure -> failure;
            case Throwable undeclared -> new IOException(undeclared);
        };
    }
}
