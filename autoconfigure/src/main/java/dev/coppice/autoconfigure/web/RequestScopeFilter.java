package dev.coppice.autoconfigure.web;

import static java.util.Objects.requireNonNull;

import dev.coppice.RootScope;
import dev.coppice.TaskRuntime;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Extensions;
import dev.coppice.spi.Gate;
import dev.coppice.spi.Permit;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Admits a dispatch, runs it as a root scope, and answers for it if a deadline or a bound ends it. */
final class RequestScopeFilter implements Filter {

    private final TaskRuntime runtime;
    private final Extensions extensions;
    private final RequestRules rules;
    private final ActuatorPaths actuator;
    private final ProblemResponses problems;
    private final CorsHeaders cors;

    RequestScopeFilter(
            TaskRuntime runtime, RequestRules rules, ActuatorPaths actuator, ProblemResponses problems,
            CorsHeaders cors) {
        this.runtime = runtime;
        this.extensions = Extensions.of(runtime);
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
        Gate gate = rule.gate();
        Permit permit = gate == null ? null : gate.tryEnter();
        if (gate != null && permit == null) {
            if (!cors.answer(request, response)) {
                problems.refuse(response, gate);
            }
            return;
        }
        AdmittedRequest admitted = permit == null ? null : new AdmittedRequest(permit);
        Permit.Outcome outcome = Permit.Outcome.FAILED;
        try {
            serve(request, response, chain, rule, admitted);
            outcome = Permit.Outcome.SUCCEEDED;
        } catch (IOException | ServletException | RuntimeException failure) {
            if (!problems.answer(response, failure)) {
                throw failure;
            }
        } finally {
            if (admitted != null) {
                admitted.endDispatch(request, response, outcome);
            }
        }
    }

    @SuppressWarnings("RedundantThrows") // The scope passes the chain's exceptions through.
    private void serve(
            HttpServletRequest request, HttpServletResponse response, FilterChain chain, RequestRules.Rule rule,
            @Nullable AdmittedRequest admitted) throws IOException, ServletException {
        RootScope root = runtime.rootScope(RootScope.REQUEST, RouteNaming.UNROUTED);
        if (rule.timeout() != null) {
            root.timeout(rule.timeout());
        }
        if (rule.clientTimeout() != null) {
            root.clientTimeout(rule.clientTimeout());
        }
        try {
            root.<Exception>run(_ -> {
                Duration timeout = rule.shorterTimeout();
                if (timeout == null) {
                    chain.doFilter(request, response);
                    return;
                }
                ResponseDeadline deadline = ResponseDeadline.start(root, response, timeout);
                if (admitted != null) {
                    admitted.leaveIfStalled(deadline, extensions);
                }
                stream(request, new TimedResponse(response, deadline), chain);
            });
        } catch (Exception fromChain) {
            throw Undeclared.<RuntimeException>rethrow(fromChain);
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
            if (!response.deadline.outlives(failure)) {
                throw failure;
            }
            problems.noteCutAfterAnswering(requireNonNull(Caller.current()).path());
        }
    }
}
