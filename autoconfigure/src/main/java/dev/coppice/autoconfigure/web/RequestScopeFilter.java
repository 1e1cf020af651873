package dev.coppice.autoconfigure.web;

import static java.util.Objects.requireNonNull;

import dev.coppice.CancelCause;
import dev.coppice.OverloadedException;
import dev.coppice.RootScope;
import dev.coppice.TaskAbortedException;
import dev.coppice.TaskRuntime;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Extensions;
import dev.coppice.spi.Gate;
import dev.coppice.spi.Permit;
import jakarta.servlet.DispatcherType;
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
    private final Classification classification;
    private final RequestShedding shedding;
    private final Disconnects disconnects;
    private final AsyncRequests async;

    RequestScopeFilter(
            TaskRuntime runtime, RequestRules rules, ActuatorPaths actuator, ProblemResponses problems,
            CorsHeaders cors, Classification classification, RequestShedding shedding, Disconnects disconnects,
            AsyncRequests async) {
        this.runtime = runtime;
        this.extensions = Extensions.of(runtime);
        this.rules = rules;
        this.actuator = actuator;
        this.problems = problems;
        this.cors = cors;
        this.classification = classification;
        this.shedding = shedding;
        this.disconnects = disconnects;
        this.async = async;
    }

    @Override
    public void doFilter(ServletRequest servletRequest, ServletResponse servletResponse, FilterChain chain)
            throws IOException, ServletException {
        HttpServletRequest request = (HttpServletRequest) servletRequest;
        HttpServletResponse response = (HttpServletResponse) servletResponse;
        Duration queuedFor = shedding.queuedFor(request);
        if (actuator.contains(RequestPaths.normalised(request)) && actuator.contains(RequestPaths.routed(request))) {
            chain.doFilter(request, response);
            return;
        }
        RequestRules.Rule rule = rules.of(request);
        RootScope root = runtime.rootScope(RootScope.REQUEST, RouteNaming.UNROUTED).queuedFor(queuedFor);
        if (!rule.isSafe(request)) {
            root.allOrNothing();
        }
        classification.apply(request, rule, root);
        Gate gate = rule.gate();
        Permit permit = gate == null ? null : gate.tryEnter(root.priority());
        if (gate != null && permit == null) {
            if (!cors.answer(request, response)) {
                problems.refuse(request, response, gate);
            }
            return;
        }
        AdmittedRequest admitted = permit == null ? null : new AdmittedRequest(permit);
        Permit.Outcome outcome = Permit.Outcome.FAILED;
        try (Disconnects.Watch _ =
                rule.watched().includes(request) ? disconnects.watch(request, response, root) : null) {
            serve(request, response, chain, rule, root, queuedFor, admitted);
            outcome = Permit.Outcome.SUCCEEDED;
        } catch (IOException | ServletException | RuntimeException failure) {
            if (response.isCommitted()) {
                throw failure;
            } else if (failure instanceof TaskAbortedException && Disconnects.hasCancelled(request)) {
                outcome = Permit.Outcome.IGNORED;
                response.reset();
                response.setStatus(Disconnects.STATUS);
            } else if (failure instanceof TaskAbortedException aborted
                    && aborted.cancelCause() == CancelCause.REQUESTED) {
                problems.replace(request, response, Problem.of(failure, request, root)); // An operator's doing.
            } else if (Problem.causeOf(failure) instanceof Throwable cause) {
                problems.answer(request, response, cause, root);
            } else {
                throw failure;
            }
        } finally {
            if (request.isAsyncStarted()) {
                Dispatches.goOnAfter(request, root);
                async.add(request, root.name(), rule.waitsForTheStreamOf(request));
            }
            if (admitted != null) {
                admitted.endDispatch(request, response, outcome);
            }
        }
    }

    @Override
    public void destroy() {
        disconnects.close();
    }

    @SuppressWarnings("RedundantThrows") // The scope passes the chain's exceptions through.
    private void serve(
            HttpServletRequest request, HttpServletResponse response, FilterChain chain, RequestRules.Rule rule,
            RootScope root, Duration queuedFor, @Nullable AdmittedRequest admitted)
            throws IOException, ServletException {
        if (rule.timeout() != null) {
            root.timeout(rule.timeout());
        }
        if (rule.clientTimeout() != null) {
            root.clientTimeout(rule.clientTimeout());
        }
        try {
            root.<Exception>run(_ -> {
                if (!admit(request, response, root, rule)) {
                    return;
                }
                if (request.getDispatcherType() == DispatcherType.ASYNC && Dispatches.hadEffects(request)) {
                    requireNonNull(Caller.current()).noteEffect("an earlier dispatch");
                }
                HttpServletResponse guarded = new BlameGuard(request, response, root, problems);
                Duration timeout = rule.shorterTimeout();
                if (timeout == null) {
                    chain.doFilter(request, guarded);
                    return;
                }
                ResponseDeadline deadline = ResponseDeadline.start(response, timeout, queuedFor);
                if (admitted != null) {
                    admitted.leaveIfStalled(deadline, extensions);
                }
                stream(request, new TimedResponse(guarded, deadline), chain);
            });
        } catch (Exception fromChain) {
            throw Undeclared.<RuntimeException>rethrow(fromChain);
        }
    }

    private boolean admit(
            HttpServletRequest request, HttpServletResponse response, RootScope root, RequestRules.Rule rule)
            throws IOException {
        try {
            shedding.admit(request, root, rule.isSafe(request));
            return true;
        } catch (OverloadedException shed) {
            if (!cors.answer(request, response)) {
                problems.refuse(request, response, shed);
            }
            return false;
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
