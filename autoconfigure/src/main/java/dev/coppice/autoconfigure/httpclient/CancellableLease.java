package dev.coppice.autoconfigure.httpclient;

import dev.coppice.Tasks;
import dev.coppice.spi.Caller;
import java.io.IOException;
import java.util.concurrent.CancellationException;
import org.apache.hc.client5.http.classic.ExecChain;
import org.apache.hc.client5.http.classic.ExecChainHandler;
import org.apache.hc.client5.http.impl.classic.RequestFailedException;
import org.apache.hc.core5.concurrent.Cancellable;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpException;

/**
 * Ends the wait for a pooled connection by cancelling the request, not by an interrupt. An interrupted waiter can be
 * handed a connection before it withdraws, and then nobody gives that connection back.
 */
final class CancellableLease implements ExecChainHandler {

    @Override
    public ClassicHttpResponse execute(ClassicHttpRequest request, ExecChain.Scope scope, ExecChain chain)
            throws IOException, HttpException {
        if (Caller.current() instanceof Caller caller && !scope.execRuntime.isEndpointAcquired()
                && scope.originalRequest instanceof Cancellable original) {
            if (caller.cancellation() != null || (Thread.currentThread().isInterrupted() && Tasks.isCancelled())) {
                // An interrupt that is owed comes now, and not during the wait. Cleanup gets none, and goes ahead.
                caller.deferInterrupts().close();
            } else {
                lease(caller, scope, original);
            }
        }
        return chain.proceed(request, scope);
    }

    private static void lease(Caller caller, ExecChain.Scope scope, Cancellable request) throws IOException {
        Caller.Deferral deferral = caller.deferInterrupts();
        try {
            Tasks.<IOException>onCancel(request::cancel, () -> scope.execRuntime.acquireEndpoint(
                    scope.exchangeId, scope.route, scope.clientContext.getUserToken(), scope.clientContext));
            if (scope.execRuntime.isExecutionAborted()) {
                throw new CancellationException();
            }
        } catch (CancellationException cancelled) {
            scope.execRuntime.discardEndpoint();
            throw new RequestFailedException("Request aborted", cancelled); // As the library reports an interrupt.
        } finally {
            deferral.close();
        }
    }
}
