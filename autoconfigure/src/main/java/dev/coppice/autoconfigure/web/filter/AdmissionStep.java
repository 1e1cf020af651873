package dev.coppice.autoconfigure.web.filter;

import dev.coppice.autoconfigure.web.response.CorsHeaders;
import dev.coppice.autoconfigure.web.response.ProblemResponses;
import dev.coppice.spi.Gate;
import dev.coppice.spi.Permit;
import jakarta.servlet.ServletException;
import java.io.IOException;

/** Holds a permit of the admission gate that the request's rule names, or answers 503. */
record AdmissionStep(ProblemResponses problems, CorsHeaders cors) implements Step {
    @Override
    public void run(Dispatch dispatch) throws IOException, ServletException {
        if (!(dispatch.rule.gate() instanceof Gate gate)) {
            dispatch.proceed();
        } else if (gate.tryEnter(dispatch.root.priority()) instanceof Permit permit) {
            AdmittedRequest admitted = new AdmittedRequest(permit);
            dispatch.admitted = admitted;
            try {
                dispatch.proceed();
            } finally {
                admitted.endDispatch(dispatch.request, dispatch.response, dispatch.outcome);
            }
        } else if (!cors.answer(dispatch.request, dispatch.response)) {
            problems.refuse(dispatch.request, dispatch.response, gate);
        }
    }
}
