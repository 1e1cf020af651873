package dev.coppice.autoconfigure.web;

import dev.coppice.internal.timer.Nanos;
import dev.coppice.internal.tree.Bodies;
import dev.coppice.internal.tree.Forest;
import dev.coppice.internal.tree.ScopeNode;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Admits a dispatch, runs it as a root scope, and answers for it if a deadline or a bound ends it. */
final class RequestScopeFilter implements Filter {

    private final Forest forest;
    private final RequestRules rules;
    private final ActuatorPaths actuator;
    private final Problems problems;

    RequestScopeFilter(Forest forest, RequestRules rules, ActuatorPaths actuator, Problems problems) {
        this.forest = forest;
        this.rules = rules;
        this.actuator = actuator;
        this.problems = problems;
    }

    @Override
    public void doFilter(ServletRequest servletRequest, ServletResponse servletResponse, FilterChain chain)
            throws IOException, ServletException {
        HttpServletRequest request = (HttpServletRequest) servletRequest;
        HttpServletResponse response = (HttpServletResponse) servletResponse;
        // The container has decoded and normalised these, so "/actuator/../orders" is not taken for Actuator.
        String rest = request.getPathInfo();
        String path = rest == null ? request.getServletPath() : request.getServletPath() + rest;
        if (actuator.contains(path)) {
            chain.doFilter(request, response);
            return;
        }
        RequestRules.Rule rule = rules.of(request, path);
        Admission admission = rule.admission();
        if (admission != null && !admission.tryEnter()) {
            problems.refuse(response, admission);
            return;
        }
        try {
            serve(request, response, chain, rule.timeout());
        } catch (IOException | ServletException | RuntimeException failure) {
            if (!problems.answer(response, failure)) {
                throw failure;
            }
        } finally {
            if (admission != null) {
                admission.leave();
            }
        }
    }

    @SuppressWarnings("RedundantThrows") // The scope passes the chain's exceptions through.
    private void serve(HttpServletRequest request, HttpServletResponse response, FilterChain chain, long timeout)
            throws IOException, ServletException {
        try {
            ScopeNode.<Boolean, Exception>run(forest, RouteNaming.UNROUTED, timeout, scope -> {
                if (timeout == Nanos.FOREVER) {
                    scope.serveRequest(() -> 0);
                    chain.doFilter(request, response);
                } else {
                    Streaming streaming = new Streaming(scope, response, timeout);
                    scope.serveRequest(streaming::reprieve);
                    chain.doFilter(request, new GuardedResponse(response, streaming));
                    streaming.failIfCut();
                }
                return true;
            });
        } catch (Exception fromChain) {
            throw Bodies.<RuntimeException>rethrow(fromChain);
        }
    }
}
