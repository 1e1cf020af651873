package dev.coppice.autoconfigure.web.filter;

import static java.util.Objects.requireNonNull;

import dev.coppice.autoconfigure.httpclient.HttpOverload;
import dev.coppice.autoconfigure.propagation.CallContext;
import dev.coppice.autoconfigure.retry.Downstreams;
import dev.coppice.autoconfigure.retry.FailedCalls;
import dev.coppice.autoconfigure.retry.Refusal;
import dev.coppice.autoconfigure.web.response.ProblemResponses;
import dev.coppice.autoconfigure.web.response.RetryAdvice;
import dev.coppice.spi.Caller;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Passes on what the request's calls have met: a refusal as a refusal, and with {@code accept}, advice. */
record DownstreamStep(Downstreams downstreams, boolean advises, ProblemResponses problems) implements Step {

    @Override
    public void run(Dispatch dispatch) throws IOException, ServletException {
        RetryAdvice advice = advises ? advise(dispatch) : null;
        try {
            dispatch.proceed();
        } catch (IOException | ServletException | RuntimeException failure) {
            if (dispatch.response.isCommitted()) {
                throw failure;
            }
            if (advice != null) {
                advice.adviseOn(HttpServletResponse.SC_INTERNAL_SERVER_ERROR);
            }
            if (!(downstreams.refusalBehind(failure) instanceof Refusal refusal)) {
                throw failure;
            }
            dispatch.root.noteAnswered(refusal.cause());
            problems.passOn(dispatch.request, dispatch.response, refusal);
        }
    }

    private RetryAdvice advise(Dispatch dispatch) {
        FailedCalls failed = FailedCalls.of(requireNonNull(Caller.current()));
        if (dispatch.rule.accepted() instanceof CallContext context) {
            failed.setForARetry(context.retry());
            if (downstreams.sheds()) {
                dispatch.response.setHeader(HttpOverload.SHEDDING_HEADER, "on");
            }
        }
        RetryAdvice advice = new RetryAdvice(dispatch.wrapped, failed);
        dispatch.wrapped = advice;
        return advice;
    }
}
