package dev.coppice.autoconfigure.web;

import dev.coppice.OverloadedException;
import dev.coppice.RootScope;
import dev.coppice.spi.Caller;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Set;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;

/**
 * Names a request's scope after its route template, once that is known, and admits it on that route. A raw URL never
 * becomes a name.
 */
final class RouteNaming implements HandlerInterceptor {

    static final String UNROUTED = "request";

    private static final Set<String> METHODS = Set.of("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS");

    private final RequestShedding shedding;
    private final ProblemResponses problems;

    RouteNaming(RequestShedding shedding, ProblemResponses problems) {
        this.shedding = shedding;
        this.problems = problems;
    }

    static String nameOf(String method, String pattern) {
        return (METHODS.contains(method) ? method : "OTHER") + " " + pattern;
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler)
            throws IOException {
        if (Caller.current() instanceof Caller caller && caller.root(RootScope.REQUEST) instanceof RootScope root
                && root.name().equals(UNROUTED)
                && request.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE) instanceof String route) {
            root.rename(nameOf(request.getMethod(), route));
            try {
                if (caller.ancestors().isEmpty()) { // A filter may have moved the chain to a task.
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
