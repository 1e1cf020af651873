package dev.coppice.autoconfigure.web;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.settings.ConditionalOnIntegration;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.autoconfigure.settings.Settings;
import dev.coppice.internal.Engine;
import dev.coppice.internal.scheduler.Scheduler;
import jakarta.servlet.DispatcherType;
import org.apache.coyote.ProtocolHandler;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.restclient.RestClientCustomizer;
import org.springframework.boot.tomcat.ConfigurableTomcatWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.handler.MappedInterceptor;

/** Makes each servlet dispatch a root scope. */
@AutoConfiguration(after = CoppiceAutoConfiguration.class)
@ConditionalOnIntegration("web")
@ConditionalOnSingleCandidate(TaskRuntime.class)
public final class CoppiceWebAutoConfiguration {

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static class Servlets {

        /** Just inside Boot's observation filter, so that a 503 or 504 is measured and has a trace. */
        @Bean
        @ConditionalOnMissingBean(name = "coppiceRequestFilter")
        FilterRegistrationBean<RequestScopeFilter> coppiceRequestFilter(
                TaskRuntime runtime, Settings settings, ApplicationContext context) {
            Engine engine = Engine.of(runtime);
            CoppiceProperties.Web web = settings.properties().web();
            FilterRegistrationBean<RequestScopeFilter> registration = new FilterRegistrationBean<>(
                    new RequestScopeFilter(engine.forest(), new RequestRules(web, engine::watch),
                            new ActuatorPaths(context), new ProblemResponses(web.retryAfter()),
                            new CorsHeaders(context)));
            registration.setOrder(Ordered.HIGHEST_PRECEDENCE + 2);
            registration.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC, DispatcherType.ERROR);
            return registration;
        }

        @Configuration(proxyBeanMethods = false)
        @ConditionalOnClass(DispatcherServlet.class)
        static class Mvc {

            @Bean
            MappedInterceptor coppiceRouteNaming() {
                return new MappedInterceptor(null, new RouteNaming());
            }

            @Bean(defaultCandidate = false)
            CancellationResolver coppiceCancellationResolver(ListableBeanFactory beans, Settings settings) {
                return new CancellationResolver(beans, new ProblemResponses(settings.properties().web().retryAfter()));
            }

            @Bean
            WebMvcConfigurer coppiceHandlerProgress() {
                return new WebMvcConfigurer() {
                    @Override
                    public void addInterceptors(InterceptorRegistry registry) {
                        registry.addInterceptor(new HandlerProgress()).order(Ordered.LOWEST_PRECEDENCE);
                    }
                };
            }
        }

        @Configuration(proxyBeanMethods = false)
        @ConditionalOnClass({ConfigurableTomcatWebServerFactory.class, ProtocolHandler.class})
        static class Tomcat {

            /** Being unordered, it comes after Boot's customizer, whose executor it replaces. */
            @Bean
            WebServerFactoryCustomizer<ConfigurableTomcatWebServerFactory> coppiceTomcatWorkersCustomizer(
                    TaskRuntime runtime, Settings settings) {
                Scheduler scheduler = Engine.of(runtime).forest().scheduler;
                return factory -> {
                    if (settings.properties().web().runOnWorkers()) {
                        factory.addProtocolHandlerCustomizers(handler -> handler.setExecutor(request -> {
                            Thread thread = scheduler.newThread(request);
                            thread.setName("tomcat-handler");
                            thread.start();
                        }));
                    }
                };
            }
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(RestClientCustomizer.class)
    static class Clients {

        @Bean
        RestClientCustomizer coppiceDeadlineHeaderCustomizer(Settings settings) {
            DeadlineHeader header = new DeadlineHeader(settings.properties().web().deadlineHeader());
            return builder -> {
                if (header.settings().send()) {
                    builder.requestInitializer(request -> header.write(request.getHeaders()));
                }
            };
        }
    }
}
