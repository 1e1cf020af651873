package dev.coppice.autoconfigure.web.filter;

import dev.coppice.CancelCause;
import dev.coppice.TaskAbortedException;
import dev.coppice.autoconfigure.web.response.Problem;
import dev.coppice.autoconfigure.web.response.ProblemResponses;
import dev.coppice.autoconfigure.web.server.Disconnects;
import dev.coppice.spi.Permit;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Answers for a dispatch that a deadline, a refusal or a cancellation has ended, and records its outcome. */
record ProblemStep(ProblemResponses problems) implements Step {
    @Override
    public void run(Dispatch dispatch) throws IOException, ServletException {
        try {
            dispatch.proceed();
            dispatch.outcome = Permit.Outcome.SUCCEEDED;
        } catch (IOException | ServletException | RuntimeException failure) {
            if (dispatch.response.isCommitted() || !answer(dispatch, failure)) {
                throw failure;
            }
        }
    }

    /** Returns false if {@code failure} is the application's own. */
    private boolean answer(Dispatch dispatch, Exception failure) throws IOException {
        HttpServletRequest request = dispatch.request;
        HttpServletResponse response = dispatch.response;
        if (failure instanceof TaskAbortedException && Disconnects.hasCancelled(request)) {
            dispatch.outcome = Permit.Outcome.IGNORED;
            response.reset();
            response.setStatus(Disconnects.STATUS);
        } else if (failure instanceof TaskAbortedException aborted && aborted.cancelCause() == CancelCause.REQUESTED) {
            problems.replace(request, response, Problem.of(failure, request, dispatch.root)); // An operator's doing.
        } else if (Problem.causeOf(failure) instanceof Throwable cause) {
            problems.answer(request, response, cause, dispatch.root);
        } else {
            return false;
        }
        return true;
    }
}
