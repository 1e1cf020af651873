package dev.coppice.autoconfigure.web.filter;

import dev.coppice.RootScope;
import dev.coppice.autoconfigure.web.rules.RequestPath;
import dev.coppice.autoconfigure.web.rules.RequestRules.Rule;
import dev.coppice.spi.Permit;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One dispatch of a request, on its way through the steps. Only the request's thread uses it. */
final class Dispatch {
    final HttpServletRequest request;
    final HttpServletResponse response;
    final RequestPath path;
    final Rule rule;
    final RootScope root;
    final Duration queuedFor;
    /** The response as the application gets it. A step may wrap it further. */
    HttpServletResponse wrapped;
    /** Null unless it holds a permit of an admission gate. */
    @Nullable AdmittedRequest admitted;
    Permit.Outcome outcome = Permit.Outcome.FAILED;

    private final Step[] steps;
    private final FilterChain chain;
    private int next;

    Dispatch(
            HttpServletRequest request, HttpServletResponse response, RequestPath path, Rule rule, RootScope root,
            Duration queuedFor, Step[] steps, FilterChain chain) {
        this.request = request;
        this.response = response;
        this.path = path;
        this.rule = rule;
        this.root = root;
        this.queuedFor = queuedFor;
        this.wrapped = response;
        this.steps = steps;
        this.chain = chain;
    }

    /** Runs the remaining steps, and then the application. */
    void proceed() throws IOException, ServletException {
        if (next < steps.length) {
            steps[next++].run(this);
        } else {
            chain.doFilter(request, wrapped);
        }
    }
}
