package dev.coppice.autoconfigure.web;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.async.WorkerThreads;
import dev.coppice.autoconfigure.settings.SheddingSwitch;
import dev.coppice.autoconfigure.support.Runtimes;
import dev.coppice.autoconfigure.web.jetty.JettyAdapter;
import dev.coppice.autoconfigure.web.server.ServerAdapter;
import dev.coppice.autoconfigure.web.server.ServerQueue;
import dev.coppice.autoconfigure.web.tomcat.TomcatAdapter;
import java.util.List;
import java.util.function.BiConsumer;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.thread.Threading;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;

/** Sets up the embedded web server, through the adapter for its make. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(WebServerFactoryCustomizer.class)
@Import({TomcatAdapter.class, JettyAdapter.class})
class ServerConfiguration {
    /** Runs requests on the runtime's workers, so that no spawn or join crosses between two schedulers. */
    @Bean
    Customizer coppiceWorkersCustomizer(TaskRuntime runtime, Environment environment, List<ServerAdapter> adapters) {
        boolean wanted = Threading.VIRTUAL.isActive(environment) && Runtimes.takesRequests(runtime);
        return new Customizer(Customizer.JUST_AFTER_BOOTS, wanted ? adapters : List.of(),
                (adapter, factory) -> adapter.runRequestsOn(factory, prefix -> new WorkerThreads(runtime, prefix)));
    }

    @Bean
    Customizer coppiceQueueCustomizer(SheddingSwitch shedding, ServerQueue queue, List<ServerAdapter> adapters) {
        return new Customizer(Ordered.LOWEST_PRECEDENCE, shedding.mayBeOn() ? adapters : List.of(),
                (adapter, factory) -> adapter.measureQueue(factory, queue));
    }

    record Customizer(int order, List<ServerAdapter> adapters, BiConsumer<ServerAdapter, WebServerFactory> change)
            implements WebServerFactoryCustomizer<WebServerFactory>, Ordered {
        /** So that an application's own executor wins. */
        static final int JUST_AFTER_BOOTS = 2;

        @Override
        public void customize(WebServerFactory factory) {
            adapters.forEach(adapter -> change.accept(adapter, factory));
        }

        @Override
        public int getOrder() {
            return order;
        }
    }
}
