package dev.coppice.autoconfigure.web.rules;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.MappingMatch;
import org.jspecify.annotations.Nullable;
import org.springframework.web.util.UrlPathHelper;

/**
 * The two readings of a request's path within the application. They differ for {@code /files/../actuator}. The path is
 * decoded when it is first needed, and only once.
 */
public final class RequestPath {
    /** As Boot names Spring MVC's servlet. */
    private static final String MVC = "dispatcherServlet";

    private final HttpServletRequest request;
    private @Nullable String routed;

    public RequestPath(HttpServletRequest request) {
        this.request = request;
    }

    /** Returns the container's, by which it chooses a servlet. */
    public String normalised() {
        String rest = request.getPathInfo();
        return rest == null ? request.getServletPath() : request.getServletPath() + rest;
    }

    /** Returns that by which the servlet chooses a handler. Spring MVC decodes a path, but leaves its dots alone. */
    public String routed() {
        if (routed == null) {
            routed = isMvc() ? decoded() : normalised();
        }
        return routed;
    }

    private String decoded() {
        String uri = request.getRequestURI();
        String context = request.getContextPath();
        boolean plain = uri.indexOf('%') < 0 && uri.indexOf(';') < 0 && !uri.contains("//");
        return plain && uri.startsWith(context) && uri.startsWith("/", context.length())
                ? uri.substring(context.length()) : UrlPathHelper.defaultInstance.getPathWithinApplication(request);
    }

    /** Returns the same without {@code spring.mvc.servlet.path}, which Spring MVC's patterns leave out. */
    public String withinServlet() {
        String prefix = request.getServletPath();
        return request.getHttpServletMapping().getMappingMatch() == MappingMatch.PATH && isMvc()
                && routed().startsWith(prefix) ? routed().substring(prefix.length()) : routed();
    }

    public boolean isMvc() {
        return MVC.equals(request.getHttpServletMapping().getServletName());
    }
}
