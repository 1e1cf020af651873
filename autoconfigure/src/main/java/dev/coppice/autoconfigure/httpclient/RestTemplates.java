package dev.coppice.autoconfigure.httpclient;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URI;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.core.NativeDetector;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.util.ClassUtils;

/** Covers a template's request factory. Where it can, that keeps its class, because applications cast it. */
@SuppressWarnings("removal")
final class RestTemplates {

    private RestTemplates() {}

    static void cover(org.springframework.web.client.RestTemplate template, ClientPolicies policies) {
        ClientHttpRequestFactory own = (ClientHttpRequestFactory) requireNonNull(
                new DirectFieldAccessor(template).getPropertyValue("requestFactory")); // The getter adds interceptors.
        if (CoveredRequests.includes(own)) {
            return;
        }
        CoveredRequests covered = CoveredRequests.of(own, policies, null);
        template.setRequestFactory(canBeExtended(covered.getDelegate().getClass()) ? disguised(covered) : covered);
    }

    private static boolean canBeExtended(Class<?> type) {
        Method create = ClassUtils.getMethod(type, "createRequest", URI.class, HttpMethod.class);
        return !NativeDetector.inNativeImage() && Modifier.isPublic(type.getModifiers())
                && !Modifier.isFinal(type.getModifiers() | create.getModifiers());
    }

    private static ClientHttpRequestFactory disguised(CoveredRequests covered) {
        ProxyFactory proxy = new ProxyFactory(covered.getDelegate());
        proxy.setProxyTargetClass(true);
        proxy.addInterface(CoveredRequests.Disguised.class);
        proxy.addAdvice((MethodInterceptor) call -> call.getMethod().getName().equals("createRequest")
                && call.getArguments().length == 2 && call.getArguments()[0] instanceof URI uri
                && call.getArguments()[1] instanceof HttpMethod method
                        ? covered.createRequest(uri, method) : call.proceed());
        return (ClientHttpRequestFactory) proxy.getProxy();
    }
}
