package dev.coppice.autoconfigure.httpclient;

import dev.coppice.Body;
import dev.coppice.autoconfigure.resilience4j.RetryGuard;
import dev.coppice.autoconfigure.retry.Downstreams;
import dev.coppice.spi.Caller;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.util.function.LongSupplier;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpResponse;

/**
 * One call of a blocking client. An attempt at it has to be allowed, waits its turn at the host, and runs as a leaf.
 *
 * @param send executes {@code request}, with the context that it is being {@linkplain Sending sent} with
 */
record BlockingCall(ClientHttpRequest request, CallPolicy policy, HttpOutboundCall outbound, LongSupplier bodyChecksum,
        Body<ClientHttpResponse, IOException> send) {

    ClientHttpResponse attempt() throws IOException {
        if (!(Caller.current() instanceof Caller caller)) {
            return guarded(request::execute);
        }
        if (!(policy.downstreams() instanceof Downstreams downstreams)) {
            return asALeaf(caller, true, request::execute);
        }
        BlockingAttempt attempt = BlockingAttempt.of(downstreams, caller, outbound);
        return attempt.run(policy.listed(), () -> asALeaf(caller, !attempt.attempt().hostSheds(),
                () -> new Sending(attempt.attempt(), request.getURI(),
                        policy.listed() ? attempt.context(request.getMethod()) : null).during(send)));
    }

    private ClientHttpResponse asALeaf(Caller caller, boolean inTurn, Body<ClientHttpResponse, IOException> exchange)
            throws IOException {
        HttpCall call = new HttpCall(request, bodyChecksum);
        Body<ClientHttpResponse, IOException> leaf =
                () -> guarded(() -> new LeafResponse(call.execute(caller, exchange), call, caller));
        return inTurn ? call.inTurn(caller, leaf) : leaf.call();
    }

    private ClientHttpResponse guarded(Body<ClientHttpResponse, IOException> exchange) throws IOException {
        boolean mayHaveArrived = true;
        try {
            return exchange.call();
        } catch (ConnectException | UnknownHostException neverSent) {
            mayHaveArrived = false;
            throw neverSent;
        } finally {
            if (mayHaveArrived && !HttpMethods.mayRepeat(request.getMethod(), request::getHeaders)) {
                RetryGuard.forbidRetries();
            }
        }
    }
}
