package dev.coppice.autoconfigure.httpclient;

import static java.util.Objects.requireNonNull;

import dev.coppice.autoconfigure.propagation.CallContext;
import dev.coppice.autoconfigure.retry.Failure;
import dev.coppice.autoconfigure.support.Proxies;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.hc.client5.http.HttpRequestRetryStrategy;
import org.apache.hc.client5.http.protocol.RedirectStrategy;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.util.TimeValue;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.util.ClassUtils;

/**
 * Apache's client redirects and retries beneath any wrapper, and is closed to changes once it is built. So this wraps
 * the two strategies inside it: a redirect loses its {@link CallContext}, and a retry has to be allowed.
 */
final class ApacheStrategies {

    private static final String REDIRECT_HOOK = "isRedirectAllowed";
    private static final Map<Object, Boolean> COVERED = Collections.synchronizedMap(new WeakHashMap<>());

    private ApacheStrategies() {}

    /** Covers a classic or an async client once, and returns true if it can carry a context. */
    static boolean cover(Object client) {
        return COVERED.computeIfAbsent(client, ApacheStrategies::wrapStrategies);
    }

    private static boolean wrapStrategies(Object client) {
        Object first = fieldIfAny(client, "execChain");
        for (Object element = first; element != null; element = fieldIfAny(element, "next")) {
            Object handler = requireNonNull(fieldIfAny(element, "handler"));
            if (fieldIfAny(handler, "redirectStrategy") instanceof RedirectStrategy own) {
                new DirectFieldAccessor(handler).setPropertyValue(
                        "redirectStrategy", Proxies.around(RedirectStrategy.class, own, ApacheStrategies::redirect));
            }
            if (fieldIfAny(handler, "retryStrategy") instanceof HttpRequestRetryStrategy own) {
                new DirectFieldAccessor(handler).setPropertyValue("retryStrategy", new Retries(own));
            }
        }
        return first != null && ClassUtils.hasAtLeastOneMethodWithName(RedirectStrategy.class, REDIRECT_HOOK);
    }

    private static @Nullable Object fieldIfAny(Object owner, String name) {
        DirectFieldAccessor fields = new DirectFieldAccessor(owner);
        return fields.isReadableProperty(name) ? fields.getPropertyValue(name) : null;
    }

    private static @Nullable Object redirect(MethodInvocation call) throws Throwable {
        if (call.getMethod().getName().equals(REDIRECT_HOOK) && call.getArguments()[2] instanceof HttpRequest next) {
            next.removeHeaders(CallContext.HEADER);
        }
        return call.proceed();
    }

    private record Retries(HttpRequestRetryStrategy own) implements HttpRequestRetryStrategy {

        @Override
        public boolean retryRequest(HttpRequest request, IOException failure, int count, HttpContext context) {
            return own.retryRequest(request, failure, count, context)
                    && isAllowed(Failure.of(failure), getRetryInterval(request, failure, count, context));
        }

        @Override
        public boolean retryRequest(HttpResponse response, int count, HttpContext context) {
            if (!own.retryRequest(response, count, context)) {
                return false;
            }
            HttpHeaders headers = new HttpHeaders();
            Stream.of(response.getHeaders()).forEach(header -> headers.add(header.getName(), header.getValue()));
            return isAllowed(HttpOverload.describe(HttpStatusCode.valueOf(response.getCode()), headers, response),
                    getRetryInterval(response, count, context));
        }

        private static boolean isAllowed(Failure failure, @Nullable TimeValue delay) {
            return !(Sending.current() instanceof Sending sending)
                    || sending.attempt().allowsOwnRetry(failure, delay == null ? Duration.ZERO : delay.toDuration());
        }

        @Override
        public TimeValue getRetryInterval(HttpRequest request, IOException failure, int count, HttpContext context) {
            return own.getRetryInterval(request, failure, count, context);
        }

        @Override
        public TimeValue getRetryInterval(HttpResponse response, int count, HttpContext context) {
            return own.getRetryInterval(response, count, context);
        }
    }
}
