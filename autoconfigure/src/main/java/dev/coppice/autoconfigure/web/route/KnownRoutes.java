package dev.coppice.autoconfigure.web.route;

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

/** The routes of one method that Spring MVC has chosen so far, by which a route is foreseen before any filter runs. */
final class KnownRoutes {
    private static final PathContainer.Options DECODED = PathContainer.Options.create('/', false);

    private final Map<String, Route> byPattern = new ConcurrentHashMap<>();
    /** Those with variables or wildcards, the most specific first. */
    private volatile List<Route> templates = List.of();

    void learn(String name, String pattern) {
        if (!byPattern.containsKey(pattern)) {
            add(name, pattern);
        }
    }

    private synchronized void add(String name, String pattern) {
        Route route;
        try {
            route = new Route(name, PathPatternParser.defaultInstance.parse(pattern));
        } catch (PatternParseException ofTheAntMatcher) {
            return;
        }
        if (byPattern.size() >= RouteNames.MAX) { // Those that are still in use are soon learnt again.
            byPattern.clear();
            templates = List.of();
        }
        if (byPattern.putIfAbsent(pattern, route) == null && route.pattern.hasPatternSyntax()) {
            templates = Stream.concat(templates.stream(), Stream.of(route))
                    .sorted(Comparator.comparing(Route::pattern, PathPattern.SPECIFICITY_COMPARATOR)).toList();
        }
    }

    @Nullable Route find(String path) {
        if (byPattern.get(path) instanceof Route exact) {
            return exact;
        }
        PathContainer segments = PathContainer.parsePath(path, DECODED);
        for (Route route : templates) {
            if (route.pattern.matches(segments)) {
                return route;
            }
        }
        return null;
    }

    record Route(String name, PathPattern pattern) {}
}
