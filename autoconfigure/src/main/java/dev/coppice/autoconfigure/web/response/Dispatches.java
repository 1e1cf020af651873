package dev.coppice.autoconfigure.web.response;

import dev.coppice.RootScope;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;

/** What one dispatch of a request hands to the next. */
public final class Dispatches {

    /** The name of a dispatch's root until Spring MVC has chosen its route. */
    public static final String UNROUTED = "request";

    private static final String ROOT = Dispatches.class.getName() + ".root";
    private static final String PROBLEM = Dispatches.class.getName() + ".problem";
    private static final String ABORT = Dispatches.class.getName() + ".abort";

    private Dispatches() {}

    /** The dispatch of {@code root} has started async processing. */
    public static void goOnAfter(HttpServletRequest request, RootScope root) {
        if (!hadEffects(request)) {
            request.setAttribute(ROOT, root);
        }
    }

    /** Returns true if an earlier dispatch, or a job of it, had an effect. Before an error page, any may have. */
    public static boolean hadEffects(HttpServletRequest request) {
        return switch (request.getDispatcherType()) {
            case ASYNC -> request.getAttribute(ROOT) instanceof RootScope earlier && earlier.hasEffects();
            case ERROR -> true;
            default -> false;
        };
    }

    /** Runs {@code action} if a later dispatch breaks the response off. Jetty then tells no async listener. */
    public static void onAbort(HttpServletRequest request, Runnable action) {
        Runnable earlier = (Runnable) request.getAttribute(ABORT);
        request.setAttribute(ABORT, earlier == null ? action : (Runnable) () -> {
            earlier.run();
            action.run();
        });
    }

    public static void noteAborted(HttpServletRequest request) {
        if (request.getAttribute(ABORT) instanceof Runnable action) {
            action.run();
        }
    }

    static void showErrorPageFor(HttpServletRequest request, Problem problem) {
        request.setAttribute(PROBLEM, problem);
    }

    /** Returns the problem that this dispatch shows the error page for, if it is one of Coppice's. */
    static @Nullable Problem problemShown(HttpServletRequest request) {
        return request.getDispatcherType() == DispatcherType.ERROR ? (Problem) request.getAttribute(PROBLEM) : null;
    }
}
