package dev.coppice.autoconfigure.web.response;

import dev.coppice.autoconfigure.httpclient.HttpOverload;
import dev.coppice.autoconfigure.retry.FailedCalls;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Tells a caller, with a failure, that a retry cannot help. So only one service of a chain retries. */
public final class RetryAdvice extends HttpServletResponseWrapper {

    private final FailedCalls failed;

    public RetryAdvice(HttpServletResponse response, FailedCalls failed) {
        super(response);
        this.failed = failed;
    }

    @Override
    public void setStatus(int status) {
        adviseOn(status);
        super.setStatus(status);
    }

    @Override
    public void sendError(int status) throws IOException {
        adviseOn(status);
        super.sendError(status);
    }

    @Override
    public void sendError(int status, @Nullable String message) throws IOException {
        adviseOn(status);
        super.sendError(status, message);
    }

    /** The response is about to get that status. */
    public void adviseOn(int status) {
        if (HttpOverload.isFailure(status) && failed.retryCannotHelp()) {
            setHeader(HttpOverload.RETRY_HEADER, HttpOverload.NO_RETRY);
        }
    }
}
