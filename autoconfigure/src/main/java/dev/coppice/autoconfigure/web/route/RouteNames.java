package dev.coppice.autoconfigure.web.route;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The names of routes, such as {@code GET /products/{id}}. Each is built once. A raw URL never becomes a name. */
final class RouteNames {
    static final int MAX = 4096;
    static final List<String> METHODS = List.of("GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS", "OTHER");

    /** For each pattern, a name for each of the {@link #METHODS}. */
    private final Map<String, List<String>> byPattern = new ConcurrentHashMap<>();

    /** Returns its place among the {@link #METHODS}. A client can send any method, so the rest count as one. */
    static int indexOf(String method) {
        int index = METHODS.indexOf(method);
        return index < 0 ? METHODS.size() - 1 : index;
    }

    String of(String method, String pattern) {
        List<String> names = byPattern.get(pattern);
        if (names == null) {
            names = METHODS.stream().map(each -> each + " " + pattern).toList();
            if (byPattern.size() < MAX) {
                byPattern.put(pattern, names);
            }
        }
        return names.get(indexOf(method));
    }
}
