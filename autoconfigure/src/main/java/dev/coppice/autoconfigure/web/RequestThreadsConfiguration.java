package dev.coppice.autoconfigure.web;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.RuntimeFactory;
import dev.coppice.autoconfigure.async.WorkerThreads;
import java.util.Objects;
import org.apache.coyote.ProtocolHandler;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.util.thread.VirtualThreadPool;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.jetty.JettyWebServerFactory;
import org.springframework.boot.thread.Threading;
import org.springframework.boot.tomcat.ConfigurableTomcatWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;

/** Runs the server's requests on the runtime's workers, so that no spawn or join crosses between two schedulers. */
@Configuration(proxyBeanMethods = false)
class RequestThreadsConfiguration {

    private static boolean isWanted(TaskRuntime runtime, Environment environment) {
        return Threading.VIRTUAL.isActive(environment) && RuntimeFactory.takesRequests(runtime);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({ConfigurableTomcatWebServerFactory.class, ProtocolHandler.class})
    static class Tomcat {

        @Bean
        WebServerFactoryCustomizer<ConfigurableTomcatWebServerFactory> coppiceTomcatWorkersCustomizer(
                TaskRuntime runtime, Environment environment) {
            return new Customizer(runtime, environment);
        }

        private record Customizer(TaskRuntime runtime, Environment environment)
                implements WebServerFactoryCustomizer<ConfigurableTomcatWebServerFactory>, Ordered {

            private static final int JUST_AFTER_BOOTS = 2;

            @Override
            public void customize(ConfigurableTomcatWebServerFactory factory) {
                if (isWanted(runtime, environment)) {
                    factory.addProtocolHandlerCustomizers(
                            handler -> handler.setExecutor(new WorkerThreads(runtime, "tomcat-handler-")));
                }
            }

            /** An application's own executor wins. */
            @Override
            public int getOrder() {
                return JUST_AFTER_BOOTS;
            }
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({JettyWebServerFactory.class, Server.class})
    static class Jetty {

        /** The pool stays, with its bound on tasks, and only gets its threads from elsewhere. */
        @Bean
        WebServerFactoryCustomizer<JettyWebServerFactory> coppiceJettyWorkersCustomizer(
                TaskRuntime runtime, Environment environment) {
            return factory -> factory.addServerCustomizers(server -> {
                if (isWanted(runtime, environment)
                        && server.getThreadPool() instanceof VirtualThreadPool pool
                        && pool.getVirtualThreadsExecutor() == null && !pool.isRunning()) {
                    pool.setVirtualThreadsExecutor(new WorkerThreads(runtime, Objects.toString(pool.getName(), "")));
                }
            });
        }
    }
}
