package dev.coppice.autoconfigure.httpclient;

import static java.util.Objects.requireNonNull;

import dev.coppice.Limit;
import dev.coppice.spi.Caller;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.AbstractClientHttpRequestFactoryWrapper;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.InterceptingClientHttpRequestFactory;

/** Makes requests that are leaves, and that take a permit if their group or host has a limit. */
final class CoveredRequests extends AbstractClientHttpRequestFactoryWrapper {

    private static final CleanupExchange CLEANUP = new CleanupExchange();

    private final ClientPolicies policies;
    private final @Nullable String group;

    private CoveredRequests(ClientHttpRequestFactory factory, ClientPolicies policies, @Nullable String group) {
        super(factory);
        this.policies = policies;
        this.group = group;
    }

    static boolean includes(ClientHttpRequestFactory factory) {
        return factory instanceof CoveredRequests || factory instanceof Disguised
                || (factory instanceof AbstractClientHttpRequestFactoryWrapper outer && includes(outer.getDelegate()));
    }

    /** Covers {@code factory} once, even if it has been covered before. */
    static CoveredRequests of(ClientHttpRequestFactory factory, ClientPolicies policies, @Nullable String group) {
        return new CoveredRequests(switch (factory) {
            case CoveredRequests covered -> covered.getDelegate();
            case Disguised proxy -> (ClientHttpRequestFactory) requireNonNull(AopProxyUtils.getSingletonTarget(proxy));
            default -> factory;
        }, policies, group);
    }

    @Override
    protected ClientHttpRequest createRequest(URI uri, HttpMethod method, ClientHttpRequestFactory factory)
            throws IOException {
        CallPolicy policy = policies.of(uri, group);
        Limit limit = policy.limit();
        boolean cleanup = Caller.current() instanceof Caller caller && caller.cancellation() != null;
        if (limit == null && !cleanup) {
            return LeafRequest.of(factory, uri, method, policy);
        }
        // This buffers the body, so that it can be sent again, or compared with that of a call which was cut.
        return new InterceptingClientHttpRequestFactory(
                (target, verb) -> LeafRequest.of(factory, target, verb, policy),
                limit == null ? List.of(CLEANUP) : List.of(CLEANUP, new LimitedExchange(limit, policy.downstreams())))
                .createRequest(uri, method);
    }

    /** Marks a proxy that has the class of the factory which it covers. */
    public interface Disguised {}
}
