package dev.coppice.autoconfigure.web.route;

import dev.coppice.OverloadedException;
import dev.coppice.RootScope;
import dev.coppice.autoconfigure.settings.SheddingSwitch;
import dev.coppice.autoconfigure.web.rules.RequestPath;
import dev.coppice.autoconfigure.web.server.ServerQueue;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.List;
import org.springframework.web.filter.ServerHttpObservationFilter;

/**
 * Admits a request ahead of the application's filters, so that one which is shed has done nothing. Its route is
 * foreseen from those that Spring MVC has chosen before; without one, it counts as its servlet's. Only the first
 * dispatch is shed, since the others carry the result of work that is done.
 */
public final class RequestShedding {

    private static final String ENTRY = RequestShedding.class.getName();

    private final SheddingSwitch shedding;
    private final ServerQueue queue;
    private final List<KnownRoutes> byMethod = RouteNames.METHODS.stream().map(_ -> new KnownRoutes()).toList();

    public RequestShedding(SheddingSwitch shedding, ServerQueue queue) {
        this.shedding = shedding;
        this.queue = queue;
    }

    public boolean mayBeOn() {
        return shedding.mayBeOn();
    }

    private KnownRoutes routesOf(HttpServletRequest request) {
        return byMethod.get(RouteNames.indexOf(request.getMethod()));
    }

    boolean covers(HttpServletRequest request) {
        return shedding.isOn() && request.getDispatcherType() == DispatcherType.REQUEST;
    }

    /** Returns how long the request has waited for the calling thread. Only the first call knows. */
    public Duration queuedFor(HttpServletRequest request) {
        return covers(request) ? Duration.ofNanos(queue.takeDelay()) : Duration.ZERO;
    }

    public void admit(HttpServletRequest request, RequestPath requested, RootScope root, boolean safe) {
        if (!covers(request)) {
            return;
        }
        String path = requested.withinServlet();
        KnownRoutes routes = routesOf(request);
        KnownRoutes.Route route = requested.isMvc() ? routes.find(path) : null;
        String name = route != null ? route.name()
                : request.getHttpServletMapping().getServletName() + (safe ? "" : " unrepeatable");
        if (route == null || route.pattern().hasPatternSyntax()) { // A literal path is taken to keep its route.
            request.setAttribute(ENTRY, new Entry(name, routes, path, safe));
        }
        try {
            root.admit(name, safe);
        } catch (OverloadedException shed) {
            if (route != null) { // So that profiles and meters say which route was shed.
                root.rename(name);
                ServerHttpObservationFilter.findObservationContext(request)
                        .ifPresent(observed -> observed.setPathPattern(route.pattern().getPatternString()));
            }
            throw shed;
        }
    }

    /**
     * Moves a request to its real route, if that was not foreseen. A safe one can be shed there. Any other cannot, so
     * it moves only if the next will be foreseen: after a filter has rewritten its path, say, it stays where it is.
     */
    void admitToRoute(HttpServletRequest request, RootScope root, String pattern) {
        if (request.getAttribute(ENTRY) instanceof Entry entry && !entry.name.equals(root.name())) {
            routesOf(request).learn(root.name(), pattern);
            if (entry.safe || (entry.routes.find(entry.path) instanceof KnownRoutes.Route next
                    && next.name().equals(root.name()))) {
                root.admit(root.name(), entry.safe);
            }
        }
    }

    private record Entry(String name, KnownRoutes routes, String path, boolean safe) {}
}
