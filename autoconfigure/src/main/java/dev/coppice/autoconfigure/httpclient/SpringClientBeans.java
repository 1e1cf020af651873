package dev.coppice.autoconfigure.httpclient;

import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.web.client.RestClient;

/** Covers each {@code RestClient} and {@code RestTemplate} that is a bean, however it was built. */
@SuppressWarnings("removal")
record SpringClientBeans(ObjectProvider<ClientPolicies> policies) implements BeanPostProcessor {

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean.getClass().getName().equals("org.springframework.web.client.DefaultRestClient")
                && new DirectFieldAccessor(bean).getPropertyValue("clientRequestFactory")
                        instanceof ClientHttpRequestFactory factory && !CoveredRequests.includes(factory)) {
            return ((RestClient) bean).mutate().requestFactory(CoveredRequests.of(factory, policies.getObject(), null))
                    .build();
        }
        if (bean.getClass().getName().equals("org.springframework.web.client.RestTemplate")) {
            RestTemplates.cover((org.springframework.web.client.RestTemplate) bean, policies.getObject());
        }
        return bean;
    }
}
