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

    private final ClientLimits limits;
    private final @Nullable Limit ofTheGroup;

    private CoveredRequests(ClientHttpRequestFactory factory, ClientLimits limits, @Nullable String group) {
        super(factory);
        this.limits = limits;
        this.ofTheGroup = group == null ? null : limits.ofGroup(group);
    }

    static boolean includes(ClientHttpRequestFactory factory) {
        return factory instanceof CoveredRequests || factory instanceof Disguised
                || (factory instanceof AbstractClientHttpRequestFactoryWrapper outer && includes(outer.getDelegate()));
    }

    /** Covers {@code factory} once, even if it has been covered before. */
    static CoveredRequests of(ClientHttpRequestFactory factory, ClientLimits limits, @Nullable String group) {
        return new CoveredRequests(switch (factory) {
            case CoveredRequests covered -> covered.getDelegate();
            case Disguised proxy -> (ClientHttpRequestFactory) requireNonNull(AopProxyUtils.getSingletonTarget(proxy));
            default -> factory;
        }, limits, group);
    }

    @Override
    protected ClientHttpRequest createRequest(URI uri, HttpMethod method, ClientHttpRequestFactory factory)
            throws IOException {
        Limit limit = ofTheGroup == null ? limits.ofHost(uri) : ofTheGroup;
        boolean cleanup = Caller.current() instanceof Caller caller && caller.cancellation() != null;
        if (limit == null && !cleanup) {
            return LeafRequest.of(factory.createRequest(uri, method));
        }
        // This buffers the body, so that it can be sent again, or compared with that of a call which was cut.
        return new InterceptingClientHttpRequestFactory(
                (target, verb) -> LeafRequest.of(factory.createRequest(target, verb)),
                limit == null ? List.of(CLEANUP) : List.of(CLEANUP, new LimitedExchange(limit)))
                .createRequest(uri, method);
    }

    /** Marks a proxy that has the class of the factory which it covers. */
    public interface Disguised {}
}
