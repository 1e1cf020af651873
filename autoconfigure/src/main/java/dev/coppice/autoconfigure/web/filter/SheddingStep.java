package dev.coppice.autoconfigure.web.filter;

import dev.coppice.OverloadedException;
import dev.coppice.autoconfigure.web.response.CorsHeaders;
import dev.coppice.autoconfigure.web.response.ProblemResponses;
import dev.coppice.autoconfigure.web.route.RequestShedding;
import jakarta.servlet.ServletException;
import java.io.IOException;

/** Answers 503 for a request whose route has recently used something that is overloaded. */
record SheddingStep(RequestShedding shedding, ProblemResponses problems, CorsHeaders cors) implements Step {
    @Override
    public void run(Dispatch dispatch) throws IOException, ServletException {
        try {
            shedding.admit(dispatch.request, dispatch.path, dispatch.root, dispatch.rule.isSafe(dispatch.request));
        } catch (OverloadedException shed) {
            if (!cors.answer(dispatch.request, dispatch.response)) {
                problems.refuse(dispatch.request, dispatch.response, shed);
            }
            return;
        }
        dispatch.proceed();
    }
}
