package dev.coppice.autoconfigure.web;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.retry.Downstreams;
import dev.coppice.autoconfigure.settings.ConditionalOnIntegration;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.autoconfigure.settings.SheddingSwitch;
import dev.coppice.autoconfigure.settings.Switches;
import dev.coppice.autoconfigure.web.async.AsyncRequests;
import dev.coppice.autoconfigure.web.async.AsyncReturnValues;
import dev.coppice.autoconfigure.web.async.HandlerProgress;
import dev.coppice.autoconfigure.web.filter.RequestScopeFilter;
import dev.coppice.autoconfigure.web.response.CancellationResolver;
import dev.coppice.autoconfigure.web.response.ProblemResponses;
import dev.coppice.autoconfigure.web.route.RequestShedding;
import dev.coppice.autoconfigure.web.route.RouteNaming;
import dev.coppice.autoconfigure.web.rules.DeadlineHeader;
import dev.coppice.autoconfigure.web.rules.RequestRules;
import dev.coppice.autoconfigure.web.server.DisconnectStarter;
import dev.coppice.autoconfigure.web.server.Disconnects;
import dev.coppice.autoconfigure.web.server.ServerQueue;
import dev.coppice.spi.Extensions;
import jakarta.servlet.DispatcherType;
import java.util.List;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.restclient.RestClientCustomizer;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.Ordered;
import org.springframework.web.method.support.HandlerMethodReturnValueHandler;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.handler.MappedInterceptor;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;

/** Makes each servlet dispatch a root scope. */
@AutoConfiguration(after = CoppiceAutoConfiguration.class)
@ConditionalOnIntegration("web")
@ConditionalOnSingleCandidate(TaskRuntime.class)
public final class CoppiceWebAutoConfiguration {

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    @Import(ServerConfiguration.class)
    static class Servlets {

        /** Just inside Boot's observation filter, so that a 503 or 504 is measured and has a trace. */
        @Bean
        @ConditionalOnMissingBean(name = "coppiceRequestFilter")
        FilterRegistrationBean<RequestScopeFilter> coppiceRequestFilter(
                TaskRuntime runtime, CoppiceProperties properties, SheddingSwitch sheddingSwitch,
                RequestShedding shedding, Disconnects disconnects, ConfigurableApplicationContext context) {
            RequestRules rules = new RequestRules(properties.web(), properties.propagation().accept(),
                    Switches.isTunable(context.getEnvironment()), sheddingSwitch, Extensions.of(runtime));
            if (rules.watchesDisconnects()) {
                context.addApplicationListener(new DisconnectStarter(disconnects, context));
            }
            FilterRegistrationBean<RequestScopeFilter> registration =
                    new FilterRegistrationBean<>(new RequestScopeFilter(runtime, rules, shedding, context));
            registration.setOrder(Ordered.HIGHEST_PRECEDENCE + 2);
            registration.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC, DispatcherType.ERROR);
            return registration;
        }

        @Bean
        ProblemResponses coppiceProblemResponses(CoppiceProperties properties, SheddingSwitch shedding) {
            return new ProblemResponses(properties, shedding);
        }

        @Bean
        ServerQueue coppiceServerQueue() {
            return new ServerQueue();
        }

        @Bean
        RequestShedding coppiceRequestShedding(SheddingSwitch shedding, ServerQueue queue) {
            return new RequestShedding(shedding, queue);
        }

        @Bean
        Disconnects coppiceDisconnects() {
            return new Disconnects();
        }

        @Bean(defaultCandidate = false)
        AsyncRequests coppiceAsyncRequests(TaskRuntime runtime, ApplicationContext context) {
            boolean immediate = "immediate".equalsIgnoreCase(
                    context.getEnvironment().getProperty("server.shutdown", "").strip());
            return new AsyncRequests(
                    runtime, () -> !immediate && context.containsLocalBean("webServerGracefulShutdown"));
        }

        @Configuration(proxyBeanMethods = false)
        @ConditionalOnClass(DispatcherServlet.class)
        static class Mvc {

            @Bean
            MappedInterceptor coppiceRouteNaming(RequestShedding shedding, ProblemResponses problems) {
                return new MappedInterceptor(null, new RouteNaming(shedding, problems));
            }

            @Bean(defaultCandidate = false)
            CancellationResolver coppiceCancellationResolver(
                    ListableBeanFactory beans, ProblemResponses problems, Downstreams downstreams) {
                return new CancellationResolver(beans, problems, downstreams);
            }

            @Bean
            WebMvcConfigurer coppiceHandlerProgress(ObjectProvider<RequestMappingHandlerAdapter> adapters) {
                return new WebMvcConfigurer() {
                    @Override
                    public void addInterceptors(InterceptorRegistry registry) {
                        registry.addInterceptor(new HandlerProgress()).order(Ordered.LOWEST_PRECEDENCE);
                    }

                    @Override
                    public void addReturnValueHandlers(List<HandlerMethodReturnValueHandler> handlers) {
                        handlers.add(new AsyncReturnValues(adapters));
                    }
                };
            }
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(RestClientCustomizer.class)
    static class Clients {

        @Bean
        RestClientCustomizer coppiceDeadlineHeaderCustomizer(CoppiceProperties properties) {
            DeadlineHeader header = new DeadlineHeader(properties.web().deadlineHeader().name());
            return builder -> {
                if (properties.web().deadlineHeader().send()) {
                    builder.requestInitializer(request -> header.write(request.getHeaders(), request.getMethod()));
                }
            };
        }
    }
}
