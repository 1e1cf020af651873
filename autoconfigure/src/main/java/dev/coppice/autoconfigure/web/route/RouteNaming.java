package dev.coppice.autoconfigure.web.route;

import dev.coppice.OverloadedException;
import dev.coppice.RootScope;
import dev.coppice.autoconfigure.web.response.Dispatches;
import dev.coppice.autoconfigure.web.response.ProblemResponses;
import dev.coppice.spi.Caller;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;

/** Names a request's scope after its route template, once that is known, and admits it on that route. */
public final class RouteNaming implements HandlerInterceptor {

    private final RouteNames names = new RouteNames();
    private final RequestShedding shedding;
    private final ProblemResponses problems;

    public RouteNaming(RequestShedding shedding, ProblemResponses problems) {
        this.shedding = shedding;
        this.problems = problems;
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler)
            throws IOException {
        if (Caller.current() instanceof Caller caller && caller.root(RootScope.REQUEST) instanceof RootScope root
                && root.name().equals(Dispatches.UNROUTED)
                && request.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE) instanceof String route) {
            root.rename(names.of(request.getMethod(), route));
            try {
                // A filter may have moved the chain to a task.
                if (shedding.covers(request) && caller.ancestors().isEmpty()) {
                    shedding.admitToRoute(request, root, route);
                }
            } catch (OverloadedException shed) {
                problems.refuse(request, response, shed);
                return false;
            }
        }
        return true;
    }
}
