package dev.coppice.autoconfigure.grpc;

import dev.coppice.spi.ShutdownSequence;
import io.grpc.Server;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.GenericApplicationListener;
import org.springframework.core.ResolvableType;
import org.springframework.grpc.server.lifecycle.GrpcServerLifecycle;
import org.springframework.grpc.server.lifecycle.GrpcServerStartedEvent;

/**
 * Stops the servers just before the web server stops, and lets the drain wait for them. Spring would wait for each in
 * turn, before it tells the web server and outside the budget.
 */
final class GrpcShutdown implements DisposableBean, GenericApplicationListener {

    private final ShutdownSequence shutdown;
    private final OpenCalls calls;
    private final ApplicationContext context;
    private final Map<GrpcServerLifecycle, Server> servers = new ConcurrentHashMap<>();

    GrpcShutdown(ShutdownSequence shutdown, OpenCalls calls, ApplicationContext context) {
        this.shutdown = shutdown;
        this.calls = calls;
        this.context = context;
    }

    @Override
    public boolean supportsEventType(ResolvableType type) {
        return type.toClass() == GrpcServerStartedEvent.class || type.toClass() == ContextClosedEvent.class;
    }

    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }

    @Override
    public void onApplicationEvent(ApplicationEvent event) {
        if (event instanceof GrpcServerStartedEvent started) {
            servers.put(started.getSource(), started.getServer());
        } else if (event.getSource() == context && shutdown.hasBegun()) {
            servers.forEach(this::stop);
        }
    }

    private void stop(GrpcServerLifecycle lifecycle, Server server) {
        server.shutdown(); // From now on, Spring takes it for stopped.
        Runnable ended = shutdown.expect("gRPC server", calls::cutOff);
        Thread.ofPlatform().daemon().name("coppice-grpc-stop").start(() -> {
            try {
                lifecycle.stop();
            } finally {
                ended.run();
            }
        });
    }

    /** For a server that has outlasted the budget. */
    @Override
    public void destroy() {
        servers.values().forEach(Server::shutdownNow);
    }
}
