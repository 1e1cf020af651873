package dev.coppice.autoconfigure.web.jetty;

import dev.coppice.autoconfigure.web.server.Connections;
import dev.coppice.autoconfigure.web.server.ServerAdapter;
import dev.coppice.autoconfigure.web.server.ServerQueue;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.util.thread.VirtualThreadPool;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.jetty.JettyWebServer;
import org.springframework.boot.jetty.JettyWebServerFactory;
import org.springframework.boot.web.server.WebServer;
import org.springframework.boot.web.server.WebServerFactory;

/** The {@link ServerAdapter} for Jetty. */
@ConditionalOnClass({JettyWebServerFactory.class, Server.class})
public final class JettyAdapter implements ServerAdapter {
    /** The pool stays, with its bound on tasks, and only gets its threads from elsewhere. */
    @Override
    public void runRequestsOn(WebServerFactory factory, Function<String, Executor> threads) {
        if (factory instanceof JettyWebServerFactory jetty) {
            jetty.addServerCustomizers(server -> {
                if (server.getThreadPool() instanceof VirtualThreadPool pool
                        && pool.getVirtualThreadsExecutor() == null && !pool.isRunning()) {
                    pool.setVirtualThreadsExecutor(threads.apply(Objects.toString(pool.getName(), "")));
                }
            });
        }
    }

    @Override
    public void measureQueue(WebServerFactory factory, ServerQueue queue) {
        if (!(factory instanceof JettyWebServerFactory jetty)) {
            return;
        }
        if (jetty.getThreadPool() instanceof VirtualThreadPool plain && plain.getClass() == VirtualThreadPool.class) {
            jetty.setThreadPool(new StampingPool(plain));
        }
        jetty.addServerCustomizers(server -> {
            if (server.getThreadPool() instanceof QueuedThreadPool pool) {
                queue.watch(pool, () -> pool.getQueueSize() > 0);
            }
        });
    }

    @Override
    public @Nullable Connections connectionsOf(WebServer server, Consumer<String> gaps) {
        if (!(server instanceof JettyWebServer jetty)) {
            return null;
        }
        JettyConnections.gaps(jetty).forEach(gaps);
        return new JettyConnections();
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
