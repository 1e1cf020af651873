package dev.coppice.autoconfigure.web.filter;

import dev.coppice.RootScope;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.propagation.Propagation;
import dev.coppice.autoconfigure.retry.Downstreams;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.autoconfigure.web.async.AsyncHandling;
import dev.coppice.autoconfigure.web.async.AsyncRequests;
import dev.coppice.autoconfigure.web.response.CorsHeaders;
import dev.coppice.autoconfigure.web.response.Dispatches;
import dev.coppice.autoconfigure.web.response.ProblemResponses;
import dev.coppice.autoconfigure.web.route.RequestShedding;
import dev.coppice.autoconfigure.web.rules.RequestPath;
import dev.coppice.autoconfigure.web.rules.RequestRules;
import dev.coppice.autoconfigure.web.rules.RequestRules.Rule;
import dev.coppice.autoconfigure.web.server.Disconnects;
import dev.coppice.spi.Extensions;
import dev.coppice.spring.RequestClassifier;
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
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.context.ApplicationContext;
import org.springframework.util.function.SingletonSupplier;

/** Makes a root scope for each dispatch but Actuator's, and takes it through the steps that are configured. */
public final class RequestScopeFilter implements Filter {
    private final TaskRuntime runtime;
    private final RequestRules rules;
    private final RequestShedding shedding;
    private final ActuatorPaths actuator;
    private final Supplier<Step[]> steps;

    /** The steps are chosen at the first request, because filters are made before most beans. */
    public RequestScopeFilter(
            TaskRuntime runtime, RequestRules rules, RequestShedding shedding, ApplicationContext context) {
        this.runtime = runtime;
        this.rules = rules;
        this.shedding = shedding;
        this.actuator = new ActuatorPaths(context);
        this.steps = SingletonSupplier.of(() -> steps(context).toArray(Step[]::new));
    }

    /** Returns the steps, the outermost first. Those after {@link RootStep} run inside the root. */
    List<Step> steps(ApplicationContext context) {
        String tenantHeader = context.getBean(CoppiceProperties.class).web().tenantHeader();
        List<RequestClassifier> classifiers = context.getBeanProvider(RequestClassifier.class).orderedStream().toList();
        ProblemResponses problems = context.getBean(ProblemResponses.class);
        CorsHeaders cors = new CorsHeaders(context);
        List<Step> list = new ArrayList<>();
        if (tenantHeader != null || !classifiers.isEmpty()) {
            list.add(new ClassifyStep(tenantHeader, classifiers));
        }
        if (rules.mayHaveBounds()) {
            list.add(new AdmissionStep(problems, cors));
        }
        list.add(new AsyncStep(context.getBean(AsyncRequests.class)));
        list.add(new ProblemStep(problems));
        if (rules.watchesDisconnects()) {
            list.add(new DisconnectStep(context.getBean(Disconnects.class)));
        }
        list.add(new RootStep(problems));
        if (shedding.mayBeOn()) {
            list.add(new SheddingStep(shedding, problems, cors));
        }
        Downstreams downstreams = context.getBean(Downstreams.class);
        if (downstreams.mayBeOn()) {
            list.add(new DownstreamStep(downstreams, context.getBean(Propagation.class).accepts(), problems));
        }
        if (rules.mayHaveDeadlines()) {
            list.add(new DeadlineStep(Extensions.of(runtime), problems));
        }
        return list;
    }

    @Override
    public void doFilter(ServletRequest servletRequest, ServletResponse servletResponse, FilterChain chain)
            throws IOException, ServletException {
        HttpServletRequest request = (HttpServletRequest) servletRequest;
        HttpServletResponse response = (HttpServletResponse) servletResponse;
        Duration queuedFor = shedding.queuedFor(request);
        RequestPath path = new RequestPath(request);
        if (actuator.contains(path.normalised()) && actuator.contains(path.routed())) {
            chain.doFilter(request, response);
            return;
        }
        Rule rule = rules.of(request, path);
        RootScope root = runtime.rootScope(RootScope.REQUEST, Dispatches.UNROUTED).queuedFor(queuedFor);
        if (!rule.isSafe(request)) {
            root.allOrNothing();
        }
        if (rule.priority() != null) {
            root.priority(rule.priority());
        }
        if (rule.accepted() != null) {
            rule.accepted().applyTo(root);
        }
        if (request.getDispatcherType() == DispatcherType.ASYNC
                && AsyncHandling.of(request) instanceof AsyncHandling earlier) {
            earlier.resumeIn(root, request);
        }
        new Dispatch(request, response, path, rule, root, queuedFor, steps.get(), chain).proceed();
    }
}
