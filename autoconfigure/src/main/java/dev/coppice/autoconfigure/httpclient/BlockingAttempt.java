package dev.coppice.autoconfigure.httpclient;

import dev.coppice.Body;
import dev.coppice.DeadlineExceededException;
import dev.coppice.OverloadedException;
import dev.coppice.autoconfigure.propagation.CallContext;
import dev.coppice.autoconfigure.resilience4j.RetryGuard;
import dev.coppice.autoconfigure.retry.Attempt;
import dev.coppice.autoconfigure.retry.Downstreams;
import dev.coppice.autoconfigure.retry.Failure;
import dev.coppice.internal.util.Bodies;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.client.ClientHttpResponse;

/** An {@link Attempt} of a blocking client. */
record BlockingAttempt(Attempt attempt, Caller caller) {

    static BlockingAttempt of(Downstreams downstreams, Caller caller, HttpOutboundCall call) {
        return new BlockingAttempt(downstreams.attempt(caller, call, true), caller);
    }

    /** Runs {@code send}, unless the call is held back. */
    ClientHttpResponse run(boolean listed, Body<ClientHttpResponse, IOException> send) throws IOException {
        return orHeldBack(attempt.begin(), () -> {
            ClientHttpResponse response;
            try {
                response = send.call();
            } catch (IOException failure) {
                fail(failure);
                throw failure;
            }
            return judge(response, listed);
        });
    }

    /** Runs all that a named limit does with the call, unless it would only be held back once it had its permit. */
    ClientHttpResponse aroundALimit(Body<ClientHttpResponse, IOException> limited) throws IOException {
        return orHeldBack(attempt.check(), limited);
    }

    private ClientHttpResponse orHeldBack(@Nullable Object replay, Body<ClientHttpResponse, IOException> otherwise)
            throws IOException {
        if (replay != null) {
            RetryGuard.forbidRetries();
            if (replay instanceof Throwable earlier) {
                throw Bodies.<IOException>rethrow(earlier);
            }
            return (ClientHttpResponse) replay;
        }
        try {
            return otherwise.call();
        } catch (OverloadedException refusal) {
            attempt.noteRefusedLocally(refusal);
            throw refusal;
        }
    }

    private ClientHttpResponse judge(ClientHttpResponse response, boolean listed) throws IOException {
        HttpStatusCode status;
        try {
            status = response.getStatusCode();
        } catch (IOException failure) {
            fail(failure);
            return response; // HttpURLConnection waits for a POST's response only now, and will throw again.
        }
        if (listed && response.getHeaders().containsHeader(HttpOverload.SHEDDING_HEADER)) {
            attempt.noteThatTheHostSheds();
        }
        if (!HttpOverload.isFailure(status.value())) {
            attempt.succeed();
            return response;
        }
        ErrorResponse read = new ErrorResponse(response);
        SavedResponse saved = read.save();
        attempt.fail(HttpOverload.describe(status, saved.headers(), saved));
        return read;
    }

    /** Of the cancellations, only a timeout around the call says anything of its host. */
    private void fail(IOException failure) {
        if (!(caller.cancellation() instanceof Cancellation cut)) {
            attempt.fail(Failure.of(failure));
        } else if (cut.asTimeout() instanceof DeadlineExceededException timeout) {
            attempt.fail(Failure.of(timeout));
        }
    }

    /** Returns the value of the call's {@link CallContext#HEADER}. */
    String context(HttpMethod method) {
        return attempt.context(caller.timeForCall(!HttpMethods.isSafe(method.name())).orElse(null)).format();
    }
}
