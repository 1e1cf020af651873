package dev.coppice.autoconfigure.httpclient;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.propagation.Propagation;
import dev.coppice.autoconfigure.retry.Downstreams;
import dev.coppice.autoconfigure.settings.ConditionalOnIntegration;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import feign.Capability;
import java.util.function.UnaryOperator;
import okhttp3.OkHttpClient;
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
import org.springframework.context.annotation.Import;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.support.RestClientHttpServiceGroupConfigurer;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.support.WebClientHttpServiceGroupConfigurer;

/** Covers the HTTP clients that are beans, or that Boot builds. */
@AutoConfiguration(after = CoppiceAutoConfiguration.class)
@ConditionalOnClass(ClientHttpRequestFactory.class)
@ConditionalOnIntegration("http-client")
@Import(SpringAiClients.class)
public final class CoppiceHttpClientAutoConfiguration {

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ClientHttpRequestFactoryBuilder.class)
    static class Threads {

        @Bean
        @ConditionalOnThreading(Threading.VIRTUAL)
        ClientThreads coppiceClientThreads(ObjectProvider<TaskRuntime> runtimes) {
            return new ClientThreads(runtimes);
        }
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
    @ConditionalOnSingleCandidate(TaskRuntime.class)
    static class Clients {

        @Bean
        ClientPolicies coppiceClientPolicies(
                TaskRuntime runtime, CoppiceProperties properties, Downstreams downstreams, Propagation propagation) {
            return new ClientPolicies(runtime, properties, downstreams, propagation);
        }

        @Bean
        static SpringClientBeans coppiceSpringClientBeans(ObjectProvider<ClientPolicies> policies) {
            return new SpringClientBeans(policies);
        }
    }

    /** Their request factories are wrapped, because an interceptor would buffer each upload. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(RestClientBuilderConfigurer.class)
    @ConditionalOnSingleCandidate(TaskRuntime.class)
    static class RestClients {

        @Bean
        static BeanPostProcessor coppiceRestClientPostProcessor(ObjectProvider<ClientPolicies> policies) {
            return after(bean -> bean.getClass() == RestClientBuilderConfigurer.class
                    ? new CoveringConfigurer((RestClientBuilderConfigurer) bean, policies) : bean);
        }

        /** Being unordered, it comes after Boot's and the application's, which may set the factory. */
        @Bean
        RestClientHttpServiceGroupConfigurer coppiceHttpServiceGroupConfigurer(ClientPolicies policies) {
            return groups -> groups.forEachClient((group, given) -> {
                policies.noteGroup(group.name());
                RestClient.Builder builder = // One of Boot's would cover the factory again, without the group.
                        AopProxyUtils.getSingletonTarget(given) instanceof RestClient.Builder plain ? plain : given;
                if (new DirectFieldAccessor(builder).getPropertyValue("requestFactory")
                        instanceof ClientHttpRequestFactory factory) {
                    builder.requestFactory(CoveredRequests.of(factory, policies, group.name()));
                }
            });
        }

        @Bean
        @SuppressWarnings("removal")
        org.springframework.boot.restclient.RestTemplateCustomizer coppiceRestTemplateCustomizer(
                ClientPolicies policies) {
            return template -> RestTemplates.cover(template, policies);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(WebClient.class)
    @ConditionalOnSingleCandidate(TaskRuntime.class)
    static class WebClients {

        @Bean
        static BeanPostProcessor coppiceWebClientPostProcessor(
                ObjectProvider<ClientPolicies> policies, ObjectProvider<Propagation> propagation) {
            WebClientCalls calls = new WebClientCalls(
                    SingletonSupplier.of(policies::getObject), SingletonSupplier.of(propagation::getObject), null);
            String own = WebClient.class.getPackageName() + ".DefaultWebClient"; // A mock is left as it is.
            return after(bean -> bean.getClass().getName().equals(own)
                    ? calls.addTo(((WebClient) bean).mutate()).build()
                    : bean instanceof WebClient.Builder builder && bean.getClass().getName().equals(own + "Builder")
                            ? calls.covering(builder) : bean);
        }

        @Bean
        WebClientHttpServiceGroupConfigurer coppiceWebClientGroupConfigurer(
                ClientPolicies policies, Propagation propagation) {
            return groups -> groups.forEachClient((group, builder) -> {
                policies.noteGroup(group.name());
                new WebClientCalls(() -> policies, () -> propagation, group.name()).addTo(builder);
            });
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(OkHttpClient.class)
    @ConditionalOnSingleCandidate(TaskRuntime.class)
    static class OkHttp {

        @Bean
        static BeanPostProcessor coppiceOkHttpPostProcessor(ObjectProvider<ClientPolicies> policies) {
            OkHttpCalls calls = new OkHttpCalls(SingletonSupplier.of(policies::getObject), false);
            return after(bean -> bean.getClass() == OkHttpClient.class ? calls.cover((OkHttpClient) bean) : bean);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(Capability.class)
    @ConditionalOnSingleCandidate(TaskRuntime.class)
    static class Feign {

        @Bean
        static FeignCalls coppiceFeignCalls(ObjectProvider<ClientPolicies> policies) {
            return new FeignCalls(SingletonSupplier.of(policies::getObject));
        }
    }

    private static BeanPostProcessor after(UnaryOperator<Object> change) {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                return change.apply(bean);
            }
        };
    }
}
