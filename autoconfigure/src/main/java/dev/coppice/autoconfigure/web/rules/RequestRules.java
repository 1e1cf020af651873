package dev.coppice.autoconfigure.web.rules;

import dev.coppice.Priority;
import dev.coppice.autoconfigure.httpclient.HttpMethods;
import dev.coppice.autoconfigure.propagation.CallContext;
import dev.coppice.autoconfigure.settings.PathProperties;
import dev.coppice.autoconfigure.settings.SheddingSwitch;
import dev.coppice.autoconfigure.settings.WebProperties;
import dev.coppice.spi.Extensions;
import dev.coppice.spi.Gate;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.util.AntPathMatcher;

/** Says which timeout, bound and priority apply to a request. */
public final class RequestRules {

    private final AntPathMatcher matcher = new AntPathMatcher();
    private final RuleSettings general;
    private final Map<String, RuleSettings> byPattern = new LinkedHashMap<>();
    private final DeadlineHeader header;
    private final boolean acceptsHeader;
    private final boolean acceptsContext;
    private final boolean tunable;

    /** If they are {@code tunable}, an operator can add a timeout or a bound while the application runs. */
    public RequestRules(WebProperties web, boolean acceptsContext, boolean tunable, SheddingSwitch shedding,
            Extensions extensions) {
        this.acceptsContext = acceptsContext;
        this.tunable = tunable;
        header = new DeadlineHeader(web.deadlineHeader().name());
        acceptsHeader = web.deadlineHeader().accept();
        general = RuleSettings.general(web, extensions);
        for (int index = 0; index < web.paths().size(); index++) {
            PathProperties path = web.paths().get(index);
            String pattern = Objects.requireNonNull(path.pattern());
            byPattern.put(pattern, general.addPath(index, pattern, path));
        }
        if (tunable) { // If not, the filter lacks the steps that a change may need.
            extensions.addTunable(general.asTunable());
            extensions.addTunable(shedding.asTunable());
            byPattern.values().forEach(path -> extensions.addTunable(path.asTunable()));
        }
    }

    public boolean mayHaveBounds() {
        return tunable || anyRule(rule -> rule.gate != null);
    }

    public boolean mayHaveDeadlines() {
        return tunable || acceptsHeader || acceptsContext || anyRule(rule -> rule.timeout != null);
    }

    public boolean watchesDisconnects() {
        return anyRule(rule -> rule.watched != Watched.NONE);
    }

    private boolean anyRule(Predicate<Rule> test) {
        return test.test(general.rule()) || byPattern.values().stream().map(RuleSettings::rule).anyMatch(test);
    }

    public Rule of(HttpServletRequest request, RequestPath path) {
        if (request.getDispatcherType() == DispatcherType.ERROR) {
            return Rule.NONE;
        }
        Rule rule = byPattern.isEmpty() ? general.rule() : match(path);
        if (request.getDispatcherType() != DispatcherType.REQUEST) {
            // It carries the result of a request that was admitted earlier.
            return new Rule(rule.timeout, null, rule.priority, null, null, Watched.NONE, rule.safe,
                    rule.waitForStreams);
        }
        return acceptsHeader || acceptsContext ? asTheCallerAsks(rule, request) : rule;
    }

    private Rule asTheCallerAsks(Rule rule, HttpServletRequest request) {
        CallContext context = acceptsContext ? CallContext.parse(request.getHeader(CallContext.HEADER)) : null;
        Duration timeout = shorter(context == null ? null : context.timeout(),
                acceptsHeader ? DeadlineHeader.parse(request.getHeader(header.name())) : null);
        return new Rule(
                rule.timeout, rule.gate, rule.priority, timeout, context, rule.watched, rule.safe, rule.waitForStreams);
    }

    private static @Nullable Duration shorter(@Nullable Duration one, @Nullable Duration other) {
        return one == null || (other != null && other.compareTo(one) < 0) ? other : one;
    }

    /** A pattern may have the servlet's prefix, or leave it out as a controller's does. */
    private Rule match(RequestPath requested) {
        String path = requested.routed();
        String withinServlet = requested.withinServlet();
        for (Map.Entry<String, RuleSettings> entry : byPattern.entrySet()) {
            if (matcher.match(entry.getKey(), path)
                    || (withinServlet.length() != path.length() && matcher.match(entry.getKey(), withinServlet))) {
                return entry.getValue().rule();
            }
        }
        return general.rule();
    }

    /** The requests that are cancelled when their clients have gone. */
    public enum Watched {
        NONE, READS, ALL;

        public boolean includes(HttpServletRequest request) {
            return this == ALL
                    || (this == READS && (request.getMethod().equals("GET") || request.getMethod().equals("HEAD")));
        }
    }

    /** Each part is null where there is none. */
    public record Rule(
            @Nullable Duration timeout, @Nullable Gate gate, @Nullable Priority priority,
            @Nullable Duration clientTimeout, @Nullable CallContext accepted, Watched watched, @Nullable Boolean safe,
            @Nullable Boolean waitForStreams) {
        static final Rule NONE = new Rule(null, null, null, null, null, Watched.NONE, true, null);

        /** Returns true if the request may be cut after an effect. If not, it is all or nothing. */
        public boolean isSafe(HttpServletRequest request) {
            return safe == null ? HttpMethods.isSafe(request.getMethod()) : safe;
        }

        /** Only the client of a GET is sure to reconnect. */
        public boolean waitsForTheStreamOf(HttpServletRequest request) {
            return waitForStreams == null ? !request.getMethod().equals("GET") : waitForStreams;
        }

        public @Nullable Duration shorterTimeout() {
            return shorter(timeout, clientTimeout);
        }
    }
}
