package dev.coppice.autoconfigure.web;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.MappingMatch;
import org.springframework.web.util.UrlPathHelper;

/** The two readings of a request's path within the application. They differ for {@code /files/../actuator}. */
final class RequestPaths {

    /** As Boot names Spring MVC's servlet. */
    private static final String MVC = "dispatcherServlet";

    private RequestPaths() {}

    /** The container's, by which it chooses a servlet. */
    static String normalised(HttpServletRequest request) {
        String rest = request.getPathInfo();
        return rest == null ? request.getServletPath() : request.getServletPath() + rest;
    }

    /** That by which the servlet chooses a handler. Spring MVC decodes a path, but leaves its dots alone. */
    static String routed(HttpServletRequest request) {
        return isMvc(request) ? UrlPathHelper.defaultInstance.getPathWithinApplication(request) : normalised(request);
    }

    /** Returns the same without {@code spring.mvc.servlet.path}, which Spring MVC's patterns leave out. */
    static String withinServlet(HttpServletRequest request, String routed) {
        String prefix = request.getServletPath();
        return isMvc(request) && request.getHttpServletMapping().getMappingMatch() == MappingMatch.PATH
                && routed.startsWith(prefix) ? routed.substring(prefix.length()) : routed;
    }

    static boolean isMvc(HttpServletRequest request) {
        return MVC.equals(request.getHttpServletMapping().getServletName());
    }
}
