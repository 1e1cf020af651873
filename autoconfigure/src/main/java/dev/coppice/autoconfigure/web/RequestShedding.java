package dev.coppice.autoconfigure.web;

import dev.coppice.RootScope;
import dev.coppice.autoconfigure.settings.Settings;
import dev.coppice.autoconfigure.settings.SheddingSwitch;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.Set;

/**
 * Takes a request to the runtime's door twice: as its servlet's, before the filters do any work, and as its route's,
 * once Spring MVC knows that. Only the first dispatch is shed, since the others carry the result of work that is done.
 */
final class RequestShedding {

    private static final Set<String> IDEMPOTENT = Set.of("GET", "HEAD", "PUT", "DELETE", "OPTIONS", "TRACE");

    private final SheddingSwitch shedding;
    private final ServerQueue queue;

    RequestShedding(Settings settings, ServerQueue queue) {
        this.shedding = settings.shedding();
        this.queue = queue;
    }

    private boolean covers(HttpServletRequest request) {
        return shedding.isOn() && request.getDispatcherType() == DispatcherType.REQUEST;
    }

    /** How long the request has waited for the calling thread. Only the first call knows. */
    Duration queuedFor(HttpServletRequest request) {
        return covers(request) ? Duration.ofNanos(queue.takeDelay()) : Duration.ZERO;
    }

    void admitToServlet(HttpServletRequest request, RootScope root) {
        if (covers(request)) {
            boolean repeatable = IDEMPOTENT.contains(request.getMethod());
            String servlet = String.valueOf(request.getHttpServletMapping().getServletName());
            root.admit(repeatable ? servlet : servlet + " unrepeatable", repeatable);
        }
    }

    void admitToRoute(HttpServletRequest request, RootScope root) {
        if (covers(request)) {
            root.admit(root.name(), IDEMPOTENT.contains(request.getMethod()));
        }
    }
}
