package dev.coppice.autoconfigure.web.filter;

import dev.coppice.autoconfigure.web.async.AsyncRequests;
import dev.coppice.autoconfigure.web.response.Dispatches;
import jakarta.servlet.ServletException;
import java.io.IOException;

/** Hands a request that has started async processing on to its next dispatch, and to shutdown. */
record AsyncStep(AsyncRequests async) implements Step {
    @Override
    public void run(Dispatch dispatch) throws IOException, ServletException {
        try {
            dispatch.proceed();
        } catch (IOException | ServletException | RuntimeException failure) {
            if (dispatch.response.isCommitted()) {
                Dispatches.noteAborted(dispatch.request);
            }
            throw failure;
        } finally {
            if (dispatch.request.isAsyncStarted()) {
                Dispatches.goOnAfter(dispatch.request, dispatch.root);
                async.add(dispatch.request, dispatch.root.name(), dispatch.rule.waitsForTheStreamOf(dispatch.request));
            }
        }
    }
}
