package dev.coppice.autoconfigure.httpclient;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.settings.ConditionalOnIntegration;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import java.util.HashSet;
import java.util.Set;
import org.apache.hc.client5.http.classic.ExecChainHandler;
import org.apache.hc.client5.http.impl.ChainElement;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.autoconfigure.condition.ConditionalOnThreading;
import org.springframework.boot.http.client.ClientHttpRequestFactoryBuilder;
import org.springframework.boot.http.client.HttpComponentsClientHttpRequestFactoryBuilder;
import org.springframework.boot.http.client.autoconfigure.ClientHttpRequestFactoryBuilderCustomizer;
import org.springframework.boot.restclient.autoconfigure.RestClientBuilderConfigurer;
import org.springframework.boot.thread.Threading;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.support.RestClientHttpServiceGroupConfigurer;

/** Covers the clients that Boot builds by wrapping their request factories. An interceptor would buffer each upload. */
@AutoConfiguration(after = CoppiceAutoConfiguration.class)
@ConditionalOnClass(ClientHttpRequestFactoryBuilder.class)
@ConditionalOnIntegration("http-client")
public final class CoppiceHttpClientAutoConfiguration {

    @Bean
    @ConditionalOnThreading(Threading.VIRTUAL)
    ClientThreads coppiceClientThreads(ObjectProvider<TaskRuntime> runtimes) {
        return new ClientThreads(runtimes);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({ExecChainHandler.class, HttpComponentsClientHttpRequestFactoryBuilder.class})
    static class Apache {

        @Bean
        ClientHttpRequestFactoryBuilderCustomizer<HttpComponentsClientHttpRequestFactoryBuilder>
                coppiceLeaseCustomizer() {
            return builder -> builder.withHttpClientCustomizer(client ->
                    client.addExecInterceptorBefore(ChainElement.CONNECT.name(), "coppice", new CancellableLease()));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(RestClientBuilderConfigurer.class)
    @ConditionalOnSingleCandidate(TaskRuntime.class)
    static class Clients {

        @Bean
        ClientLimits coppiceClientLimits(TaskRuntime runtime, CoppiceProperties properties) {
            return new ClientLimits(runtime, properties);
        }

        @Bean
        static BeanPostProcessor coppiceRestClientPostProcessor(ObjectProvider<ClientLimits> limits) {
            return new BeanPostProcessor() {
                @Override
                public Object postProcessAfterInitialization(Object bean, String name) {
                    return bean.getClass() == RestClientBuilderConfigurer.class
                            ? new CoveringConfigurer((RestClientBuilderConfigurer) bean, limits) : bean;
                }
            };
        }

        /** Being unordered, it comes after Boot's and the application's, which may set the factory. */
        @Bean
        RestClientHttpServiceGroupConfigurer coppiceHttpServiceGroupConfigurer(ClientLimits limits) {
            return groups -> {
                Set<String> names = new HashSet<>();
                groups.forEachClient((group, given) -> {
                    names.add(group.name());
                    RestClient.Builder builder = // One of Boot's would cover the factory again, without the group.
                            AopProxyUtils.getSingletonTarget(given) instanceof RestClient.Builder plain ? plain : given;
                    if (new DirectFieldAccessor(builder).getPropertyValue("requestFactory")
                            instanceof ClientHttpRequestFactory factory) {
                        builder.requestFactory(CoveredRequests.of(factory, limits, group.name()));
                    }
                });
                limits.checkGroups(names);
            };
        }

        @Bean
        RestTemplates coppiceRestTemplateCustomizer(ClientLimits limits) {
            return new RestTemplates(limits);
        }
    }
}
