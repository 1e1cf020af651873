package dev.coppice.autoconfigure.web;

import dev.coppice.autoconfigure.settings.SheddingSwitch;
import java.util.concurrent.Executor;
import org.apache.catalina.Lifecycle;
import org.apache.coyote.ProtocolHandler;
import org.apache.tomcat.util.threads.ResizableExecutor;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.util.thread.VirtualThreadPool;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.jetty.JettyWebServerFactory;
import org.springframework.boot.tomcat.ConfigurableTomcatWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** If shedding is on or can be turned on, connects the {@link ServerQueue} to Tomcat or Jetty. */
@Configuration(proxyBeanMethods = false)
class ServerQueueConfiguration {

    @Bean(defaultCandidate = false)
    ServerQueue coppiceServerQueue() {
        return new ServerQueue();
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({ConfigurableTomcatWebServerFactory.class, ProtocolHandler.class})
    static class Tomcat {

        /** It waits for the connector to start, so that it sees the executor that the last customizer has left. */
        @Bean
        WebServerFactoryCustomizer<ConfigurableTomcatWebServerFactory> coppiceTomcatQueueCustomizer(
                SheddingSwitch shedding, @Qualifier("coppiceServerQueue") ServerQueue queue) {
            return factory -> {
                if (shedding.mayBeOn()) {
                    factory.addConnectorCustomizers(connector -> connector.addLifecycleListener(
                            event -> follow(event.getType(), connector.getProtocolHandler(), queue)));
                }
            };
        }

        private static void follow(String event, ProtocolHandler handler, ServerQueue queue) {
            Executor executor = handler.getExecutor();
            if (event.equals(Lifecycle.AFTER_START_EVENT) && executor instanceof ThreadPoolExecutor pool) {
                queue.watch(pool, () -> !pool.getQueue().isEmpty());
            } else if (event.equals(Lifecycle.BEFORE_START_EVENT) && executor != null && isPlain(executor)) {
                handler.setExecutor(new Stamping(executor));
            }
        }

        /** Tomcat reads its thread gauges from a pool, by its class. */
        private static boolean isPlain(Executor executor) {
            return !(executor instanceof Stamping || executor instanceof ThreadPoolExecutor
                    || executor instanceof java.util.concurrent.ThreadPoolExecutor
                    || executor instanceof ResizableExecutor);
        }

        private record Stamping(Executor executor) implements Executor {

            @Override
            public void execute(Runnable task) {
                executor.execute(ServerQueue.stamped(task));
            }
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({JettyWebServerFactory.class, Server.class})
    static class Jetty {

        /** Being unordered, it comes after Boot's customizers. */
        @Bean
        WebServerFactoryCustomizer<JettyWebServerFactory> coppiceJettyQueueCustomizer(
                SheddingSwitch shedding, @Qualifier("coppiceServerQueue") ServerQueue queue) {
            return factory -> {
                if (!shedding.mayBeOn()) {
                    return;
                }
                if (factory.getThreadPool() instanceof VirtualThreadPool plain
                        && plain.getClass() == VirtualThreadPool.class) {
                    factory.setThreadPool(new StampingPool(plain));
                }
                factory.addServerCustomizers(server -> {
                    if (server.getThreadPool() instanceof QueuedThreadPool pool) {
                        queue.watch(pool, () -> pool.getQueueSize() > 0);
                    }
                });
            };
        }

        /** The stamp goes around the pool's own wait for a permit. */
        private static final class StampingPool extends VirtualThreadPool {

            StampingPool(VirtualThreadPool plain) {
                super(plain.getMaxConcurrentTasks());
                setName(plain.getName());
                setTracking(plain.isTracking());
                setDetailedDump(plain.isDetailedDump());
                setVirtualThreadsExecutor(plain.getVirtualThreadsExecutor());
            }

            @Override
            public void execute(Runnable task) {
                super.execute(ServerQueue.stamped(task));
            }
        }
    }
}
