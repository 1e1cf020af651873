package dev.coppice.autoconfigure.shutdown;

import dev.coppice.spi.ShutdownSequence;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;

/** The stopping of one bean that runs listeners: a container, a registry of them, or a subscription. Thread-safe. */
final class ListenerStop {

    final String name;
    final int phase;
    /** False if the application has chosen its phase. */
    final boolean hasDefaultPhase;
    private final Supplier<CompletableFuture<?>> action;
    private @Nullable CompletableFuture<?> ended;

    ListenerStop(String name, int phase, boolean hasDefaultPhase, Supplier<CompletableFuture<?>> action) {
        this.name = name;
        this.phase = phase;
        this.hasDefaultPhase = hasDefaultPhase;
        this.action = action;
    }

    /** Runs a stop that takes a callback on a thread of its own, because even such a stop may block. */
    static CompletableFuture<?> inTheBackground(String name, Consumer<Runnable> stop) {
        CompletableFuture<Boolean> stopped = new CompletableFuture<>();
        Thread.ofPlatform().daemon().name("coppice-listener-stop").start(() -> {
            try {
                stop.accept(() -> stopped.complete(true));
            } catch (RuntimeException failure) {
                stopped.complete(false);
                LogFactory.getLog("dev.coppice").warn("Could not stop '" + name + "'.", failure);
            }
        });
        return stopped;
    }

    /** Begins it, unless it has begun. The drain waits for its end. */
    synchronized CompletableFuture<?> begin(ShutdownSequence shutdown) {
        if (ended == null) {
            Runnable expected = shutdown.expect(name);
            ended = action.get().thenRun(expected);
        }
        return ended;
    }

    synchronized boolean hasBegun() {
        return ended != null;
    }

    /** Returns what takes the bean's place among Spring's phases, and holds up the later ones only if it is awaited. */
    SmartLifecycle standIn(ShutdownSequence shutdown, boolean awaited) {
        return new ClosingStep() {
            @Override
            public void stop() {
                var _ = begin(shutdown);
            }

            @Override
            public void stop(Runnable callback) {
                CompletableFuture<?> stopping = begin(shutdown);
                var _ = (awaited ? stopping : CompletableFuture.completedFuture(true)).thenRun(callback);
            }

            @Override
            public int getPhase() {
                return phase;
            }
        };
    }
}
