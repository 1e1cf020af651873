package dev.coppice.autoconfigure.web.tomcat;

import dev.coppice.autoconfigure.web.server.Connections;
import dev.coppice.autoconfigure.web.server.ServerAdapter;
import dev.coppice.autoconfigure.web.server.ServerQueue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.catalina.Lifecycle;
import org.apache.coyote.ProtocolHandler;
import org.apache.tomcat.util.threads.ResizableExecutor;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.tomcat.ConfigurableTomcatWebServerFactory;
import org.springframework.boot.tomcat.TomcatWebServer;
import org.springframework.boot.web.server.WebServer;
import org.springframework.boot.web.server.WebServerFactory;

/** The {@link ServerAdapter} for Tomcat. */
@ConditionalOnClass({ConfigurableTomcatWebServerFactory.class, ProtocolHandler.class})
public final class TomcatAdapter implements ServerAdapter {
    @Override
    public void runRequestsOn(WebServerFactory factory, Function<String, Executor> threads) {
        if (factory instanceof ConfigurableTomcatWebServerFactory tomcat) {
            tomcat.addProtocolHandlerCustomizers(handler -> handler.setExecutor(threads.apply("tomcat-handler-")));
        }
    }

    /** It waits for the connector to start, so that it sees the executor that the last customizer has left. */
    @Override
    public void measureQueue(WebServerFactory factory, ServerQueue queue) {
        if (factory instanceof ConfigurableTomcatWebServerFactory tomcat) {
            tomcat.addConnectorCustomizers(connector -> connector.addLifecycleListener(
                    event -> follow(event.getType(), connector.getProtocolHandler(), queue)));
        }
    }

    @Override
    public @Nullable Connections connectionsOf(WebServer server, Consumer<String> gaps) {
        if (!(server instanceof TomcatWebServer tomcat)) {
            return null;
        }
        TomcatConnections.gaps(tomcat).forEach(gaps);
        return new TomcatConnections();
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
