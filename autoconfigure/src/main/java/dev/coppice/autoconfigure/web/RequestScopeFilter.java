package dev.coppice.autoconfigure.web;

import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.tree.Forest;
import dev.coppice.internal.tree.ScopeNode;
import dev.coppice.internal.util.Bodies;
import dev.coppice.internal.util.Nanos;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Admits a dispatch, runs it as a root scope, and answers for it if a deadline or a bound ends it. */
final class RequestScopeFilter implements Filter {

    private final Forest forest;
    private final RequestRules rules;
    private final ActuatorPaths actuator;
    private final ProblemResponses problems;
    private final CorsHeaders cors;

    RequestScopeFilter(
            Forest forest, RequestRules rules, ActuatorPaths actuator, ProblemResponses problems, CorsHeaders cors) {
        this.forest = forest;
        this.rules = rules;
        this.actuator = actuator;
        this.problems = problems;
        this.cors = cors;
    }

    @Override
    public void doFilter(ServletRequest servletRequest, ServletResponse servletResponse, FilterChain chain)
            throws IOException, ServletException {
        HttpServletRequest request = (HttpServletRequest) servletRequest;
        HttpServletResponse response = (HttpServletResponse) servletResponse;
        if (actuator.contains(RequestPaths.normalised(request)) && actuator.contains(RequestPaths.routed(request))) {
            chain.doFilter(request, response);
            return;
        }
        RequestRules.Rule rule = rules.of(request);
        Admission admission = rule.admission();
        if (admission != null && !admission.tryEnter()) {
            if (!cors.answer(request, response)) {
                problems.refuse(response, admission);
            }
            return;
        }
        AdmittedRequest place = admission == null ? null : new AdmittedRequest(admission);
        try {
            serve(request, response, chain, rule, place);
        } catch (IOException | ServletException | RuntimeException failure) {
            if (!problems.answer(response, failure)) {
                throw failure;
            }
        } finally {
            if (place != null) {
                place.endDispatch(request, response);
            }
        }
    }

    @SuppressWarnings("RedundantThrows") // The scope passes the chain's exceptions through.
    private void serve(
            HttpServletRequest request, HttpServletResponse response, FilterChain chain, RequestRules.Rule rule,
            @Nullable AdmittedRequest place) throws IOException, ServletException {
        try {
            ScopeNode.<Boolean, Exception>run(forest, RouteNaming.UNROUTED, rule.timeout(), scope -> {
                if (rule.hurried()) {
                    scope.hurry();
                }
                if (rule.timeout() == Nanos.FOREVER) {
                    scope.serveRequest(() -> 0);
                    chain.doFilter(request, response);
                    return true;
                }
                ResponseDeadline deadline = new ResponseDeadline(scope, response, rule.timeout());
                scope.serveRequest(deadline::reprieve);
                if (place != null) {
                    place.leaveIfStalled(deadline, forest.timers);
                }
                stream(request, new TimedResponse(response, deadline), chain);
                return true;
            });
        } catch (Exception fromChain) {
            throw Bodies.<RuntimeException>rethrow(fromChain);
        }
    }

    private void stream(HttpServletRequest request, TimedResponse response, FilterChain chain)
            throws IOException, ServletException {
        try {
            chain.doFilter(request, response);
            response.deadline.failIfCut();
        } catch (Exception failure) { // A filter can throw InterruptedException without declaring it.
            if (response.hasItsLength()) {
                response.deadline.complete();
            }
            if (!response.deadline.outlivesCancellation() || ThreadState.current().outranksCancellation(failure)) {
                throw failure;
            }
            problems.noteCutAfterAnswering(ThreadState.current().path());
        }
    }
}
