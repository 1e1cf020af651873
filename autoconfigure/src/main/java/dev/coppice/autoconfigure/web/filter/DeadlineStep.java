package dev.coppice.autoconfigure.web.filter;

import static java.util.Objects.requireNonNull;

import dev.coppice.autoconfigure.web.response.ProblemResponses;
import dev.coppice.autoconfigure.web.response.ResponseDeadline;
import dev.coppice.autoconfigure.web.response.TimedResponse;
import dev.coppice.internal.util.CancelPoint;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Extensions;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.time.Duration;

/** Puts the response of a request that has a deadline under a {@link ResponseDeadline}. */
record DeadlineStep(Extensions timers, ProblemResponses problems) implements Step {
    @Override
    public void run(Dispatch dispatch) throws IOException, ServletException {
        if (!(dispatch.rule.shorterTimeout() instanceof Duration timeout)) {
            dispatch.proceed();
            return;
        }
        ResponseDeadline deadline = ResponseDeadline.start(dispatch.response, timeout, dispatch.queuedFor);
        if (dispatch.admitted != null) {
            dispatch.admitted.leaveIfStalled(deadline, timers);
        }
        TimedResponse timed = new TimedResponse(dispatch.wrapped, deadline);
        dispatch.wrapped = timed;
        try {
            dispatch.proceed();
            deadline.failIfCut();
        } catch (Exception failure) { // A filter can throw InterruptedException without declaring it.
            if (timed.hasItsLength()) {
                deadline.complete();
            }
            if (!deadline.outlives(failure)) {
                throw failure;
            }
            CancelPoint.noteHandled();
            problems.noteCutAfterAnswering(requireNonNull(Caller.current()).path());
        }
    }
}
