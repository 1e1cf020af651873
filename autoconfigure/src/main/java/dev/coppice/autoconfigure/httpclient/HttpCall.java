package dev.coppice.autoconfigure.httpclient;

import dev.coppice.Action;
import dev.coppice.Body;
import dev.coppice.TaskCancelledException;
import dev.coppice.autoconfigure.support.Authorities;
import dev.coppice.internal.util.CancelPoint;
import dev.coppice.internal.util.Causes;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import dev.coppice.spi.Leaf;
import dev.coppice.spi.Permit;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpResponse;

/** One exchange, as a leaf. It is stopped by an {@linkplain Aborts abort}, an interrupt, or both. */
final class HttpCall implements Leaf {

    private final ClientHttpRequest request;
    private final String subject;
    private final LongSupplier bodyChecksum;
    /** Whether it began in a shield, as cleanup does. Its response can then be read during the grace. */
    private boolean shielded;
    private CancelPoint point = CancelPoint.NONE;
    private volatile @Nullable ClientHttpResponse response;
    private volatile boolean aborted;

    HttpCall(ClientHttpRequest request, LongSupplier bodyChecksum) {
        this.request = request;
        this.subject = Authorities.of(request.getURI());
        this.bodyChecksum = bodyChecksum;
    }

    private CallIdentity identity() {
        return new CallIdentity(request.getMethod(), request.getURI(), bodyChecksum.getAsLong());
    }

    /** Runs {@code send} under the automatic limit of its host, if that applies. */
    ClientHttpResponse inTurn(Caller caller, Body<ClientHttpResponse, IOException> send) throws IOException {
        if (!(awaitTurn(caller) instanceof Permit turn)) {
            return send.call();
        }
        Permit.Outcome outcome = Permit.Outcome.IGNORED;
        try {
            ClientHttpResponse received = send.call();
            outcome = outcomeOf(received);
            return received;
        } catch (IOException failure) {
            outcome = outcomeOf(failure);
            throw failure;
        } finally {
            turn.release(outcome);
        }
    }

    /** A refusal may be one endpoint's, so it does not lower a limit that covers the whole host. */
    private static Permit.Outcome outcomeOf(ClientHttpResponse received) {
        try {
            return HttpOverload.isSignal(received.getStatusCode()) ? Permit.Outcome.IGNORED : Permit.Outcome.SUCCEEDED;
        } catch (IOException | RuntimeException failure) {
            return outcomeOf(failure); // HttpURLConnection waits for a POST's response only now, and will throw again.
        }
    }

    private static Permit.Outcome outcomeOf(Exception failure) {
        return Causes.find(failure, HttpCall::isTimeout) == null ? Permit.Outcome.IGNORED : Permit.Outcome.FAILED;
    }

    /** Each client has a class of its own for that, and they share no supertype. */
    private static boolean isTimeout(Throwable thrown) {
        return thrown instanceof InterruptedIOException || thrown.getClass().getName().endsWith("TimeoutException");
    }

    private @Nullable Permit awaitTurn(Caller caller) throws IOException {
        try {
            return caller.enterHost(subject);
        } catch (TaskCancelledException cancelled) {
            if (caller.cancellation() instanceof Cancellation cut) {
                throw identity().cutBy(cut);
            }
            throw cancelled;
        }
    }

    ClientHttpResponse execute(Caller caller, Body<ClientHttpResponse, IOException> send) throws IOException {
        point = CancelPoint.before(CancelPoint.Kind.HTTP, subject);
        if (!HttpMethods.isSafe(request.getMethod().name())) {
            caller.beginEffect(identity().describe());
        }
        shielded = caller.shield() != null;
        Runnable closeLostResponse = Aborts.watchForLostResponse(request);
        try {
            return await(() -> {
                ClientHttpResponse received = send.call();
                response = received;
                Aborts.prepare(received);
                if (point.during()) { // The worst case: the server has done it, and its response is lost.
                    throw new InterruptedIOException("The call was aborted.");
                }
                return received;
            });
        } catch (IOException | RuntimeException failure) {
            if (response instanceof ClientHttpResponse tooLate) {
                discard(tooLate);
            } else {
                closeLostResponse.run();
            }
            noteFailure(caller, failure);
            throw failure;
        }
    }

    /** Returns a response's status, and tells the profile. HttpURLConnection waits for a POST's only now. */
    HttpStatusCode statusOf(ClientHttpResponse received, Caller caller) throws IOException {
        try {
            HttpStatusCode status = received.getStatusCode();
            HttpOverload.noteStatus(caller, subject, status);
            return status;
        } catch (IOException failure) {
            noteFailure(caller, failure);
            throw failure;
        }
    }

    /** A call that is cut says nothing of its host. */
    private void noteFailure(Caller caller, Exception failure) {
        if (failure instanceof IOException && caller.pendingCancellation() == null) {
            HttpOverload.noteFailure(caller, subject, failure);
        }
    }

    /** Runs a step that may wait for the server. If that is cut, it throws with the interrupt flag clear. */
    <T> T await(Body<T, IOException> step) throws IOException {
        if (!(Caller.current() instanceof Caller caller)) {
            return step.call();
        }
        if (caller.cancellation() instanceof Cancellation cut) {
            if (shielded) {
                return CleanupExchange.duringGrace(cut, identity(), () -> await(step));
            }
            throw identity().cutBy(cut);
        }
        try {
            T result = caller.<T, IOException>call(this, step);
            if (aborted) { // A body that is aborted can look as if it had ended.
                throw new InterruptedIOException("The call was aborted.");
            }
            caller.throwIfJustCut();
            return result;
        } catch (IOException | RuntimeException failure) {
            if (caller.cancellation() instanceof Cancellation cut) { // Each client has its own exceptions for that.
                IOException stopped = identity().cutBy(cut);
                stopped.addSuppressed(failure);
                throw stopped;
            }
            throw failure;
        }
    }

    /** Runs a step that gives the response up, which may read the rest of it. It never fails for a cancellation. */
    <X extends Throwable> void close(Action<X> step) throws X {
        if (!(Caller.current() instanceof Caller caller)) {
            step.run();
            return;
        }
        if (caller.cancellation() != null) {
            abortNow();
            step.run();
            return;
        }
        caller.<Boolean, X>call(this, () -> {
            step.run();
            return true;
        });
    }

    /** The response has been read and closed. */
    void noteEnded() {
        point.after();
    }

    private void discard(ClientHttpResponse unwanted) {
        abortNow();
        unwanted.close();
    }

    private void abortNow() {
        cancel();
        if (response instanceof ClientHttpResponse open) {
            Aborts.closeWithoutReading(open);
        }
    }

    @Override
    public void cancel() {
        aborted = true;
        Aborts.abort(request, response);
    }

    @Override
    public String kind() {
        return "http";
    }

    @Override
    public String subject() {
        return subject;
    }

    @Override
    public boolean reportsEffects() {
        return true;
    }
}
