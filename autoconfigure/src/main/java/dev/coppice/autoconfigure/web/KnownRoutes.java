package dev.coppice.autoconfigure.web;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/** The routes that Spring MVC has chosen so far, by which a request's route is foreseen before any filter runs. */
final class KnownRoutes {

    private static final int MAX = 4096;
    private static final PathContainer.Options DECODED = PathContainer.Options.create('/', false);

    private final Map<String, Route> byName = new ConcurrentHashMap<>();
    /** Those with variables or wildcards, the most specific first. */
    private volatile List<Route> templates = List.of();

    void learn(String method, String pattern) {
        if (byName.size() < MAX && !byName.containsKey(RouteNaming.nameOf(method, pattern))) {
            add(method, pattern);
        }
    }

    private synchronized void add(String method, String pattern) {
        Route route;
        try {
            route = new Route(RouteNaming.nameOf(method, pattern), method,
                    PathPatternParser.defaultInstance.parse(pattern));
        } catch (PatternParseException ofTheAntMatcher) {
            return;
        }
        if (byName.putIfAbsent(route.name, route) == null && route.pattern.hasPatternSyntax()) {
            templates = Stream.concat(templates.stream(), Stream.of(route))
                    .sorted(Comparator.comparing(Route::pattern, PathPattern.SPECIFICITY_COMPARATOR)).toList();
        }
    }

    @Nullable Route find(String method, String path) {
        if (byName.get(RouteNaming.nameOf(method, path)) instanceof Route exact) {
            return exact;
        }
        PathContainer segments = PathContainer.parsePath(path, DECODED);
        for (Route route : templates) {
            if (route.method.equals(method) && route.pattern.matches(segments)) {
                return route;
            }
        }
        return null;
    }

    record Route(String name, String method, PathPattern pattern) {}
}
