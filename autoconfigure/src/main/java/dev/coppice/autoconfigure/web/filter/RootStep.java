package dev.coppice.autoconfigure.web.filter;

import static java.util.Objects.requireNonNull;

import dev.coppice.RootScope;
import dev.coppice.autoconfigure.web.response.BlameGuard;
import dev.coppice.autoconfigure.web.response.Dispatches;
import dev.coppice.autoconfigure.web.response.ProblemResponses;
import dev.coppice.internal.util.Bodies;
import dev.coppice.spi.Caller;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.time.Duration;

/** Runs the rest of the dispatch in its root scope. */
record RootStep(ProblemResponses problems) implements Step {
    @Override
    public void run(Dispatch dispatch) throws IOException, ServletException {
        HttpServletRequest request = dispatch.request;
        RootScope root = dispatch.root;
        if (dispatch.rule.timeout() instanceof Duration timeout) {
            root.timeout(timeout);
        }
        if (dispatch.rule.clientTimeout() instanceof Duration timeout) {
            root.clientTimeout(timeout);
        }
        dispatch.wrapped = new BlameGuard(request, dispatch.response, root, problems);
        try {
            root.<Exception>run(_ -> {
                if (request.getDispatcherType() == DispatcherType.ASYNC && Dispatches.hadEffects(request)) {
                    requireNonNull(Caller.current()).noteEffect("an earlier dispatch");
                }
                dispatch.proceed();
            });
        } catch (Exception fromChain) {
            throw Bodies.<RuntimeException>rethrow(fromChain);
        }
    }
}
