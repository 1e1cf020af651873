package dev.coppice.autoconfigure.web;

import static dev.coppice.internal.InvalidSettingException.checkRange;
import static java.time.Duration.ofHours;

import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.internal.InvalidSettingException;
import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.util.Nanos;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.util.AntPathMatcher;

/** Says which timeout and which bound apply to a request. */
final class RequestRules {

    private final AntPathMatcher matcher = new AntPathMatcher();
    private final Map<String, Rule> byPattern = new LinkedHashMap<>();
    private final Rule global;
    private final DeadlineHeader header;

    RequestRules(CoppiceProperties.Web web, Consumer<Bound> watch) {
        header = new DeadlineHeader(web.deadlineHeader());
        global = new Rule(
                timeout("coppice.web", web.requestTimeout()),
                admission("coppice.web", "requests", web.maxInFlight(), watch),
                false);
        for (int index = 0; index < web.paths().size(); index++) {
            CoppiceProperties.PathRule path = web.paths().get(index);
            String prefix = "coppice.web.paths[" + index + "]";
            String pattern = path.pattern().startsWith("/") ? path.pattern() : "/" + path.pattern();
            if (path.pattern().isEmpty() || byPattern.containsKey(pattern)) {
                throw new InvalidSettingException(
                        prefix + ".pattern is missing, or used twice.", "Set it to a path such as /reports/**.");
            }
            byPattern.put(pattern, new Rule(
                    path.requestTimeout() == null ? global.timeout : timeout(prefix, path.requestTimeout()),
                    path.maxInFlight() == null
                            ? global.admission : admission(prefix, "requests " + pattern, path.maxInFlight(), watch),
                    false));
        }
    }

    private static long timeout(String prefix, Duration value) {
        long nanos = checkRange(prefix + ".request-timeout", value, Duration.ZERO, ofHours(24));
        return nanos == 0 ? Nanos.FOREVER : nanos;
    }

    private static @Nullable Admission admission(String prefix, String name, int capacity, Consumer<Bound> watch) {
        String property = prefix + ".max-in-flight";
        if (checkRange(property, capacity, 0, 1_000_000) == 0) {
            return null;
        }
        Admission admission = new Admission(name, property, capacity);
        watch.accept(admission);
        return admission;
    }

    Rule of(HttpServletRequest request) {
        if (request.getDispatcherType() == DispatcherType.ERROR) {
            return Rule.NONE;
        }
        Rule rule = byPattern.isEmpty() ? global : match(RequestPaths.routed(request));
        long asked = header.settings().accept()
                ? DeadlineHeader.parse(request.getHeader(header.settings().name())) : Nanos.FOREVER;
        // An async dispatch carries the result of a request that was admitted earlier.
        boolean first = request.getDispatcherType() == DispatcherType.REQUEST;
        return first ? new Rule(Math.min(rule.timeout, asked), rule.admission, asked < rule.timeout)
                : new Rule(rule.timeout, null, false);
    }

    private Rule match(String path) {
        for (Map.Entry<String, Rule> entry : byPattern.entrySet()) {
            if (matcher.match(entry.getKey(), path)) {
                return entry.getValue();
            }
        }
        return global;
    }

    /** A request is {@code hurried} if the client has shortened its timeout. */
    record Rule(long timeout, @Nullable Admission admission, boolean hurried) {
        static final Rule NONE = new Rule(Nanos.FOREVER, null, false);
    }
}
