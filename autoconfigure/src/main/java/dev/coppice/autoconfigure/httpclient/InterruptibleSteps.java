package dev.coppice.autoconfigure.httpclient;

import static java.util.Objects.requireNonNull;

import dev.coppice.Body;
import dev.coppice.internal.util.Bodies;
import dev.coppice.spi.Caller;
import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** Runs the steps of one call on virtual threads, where an interrupt closes a classic socket, and waits for each. */
final class InterruptibleSteps {

    /** Tracing agents pass their context on through an executor, and not to a bare thread. */
    private static final Executor THREADS = Executors.newVirtualThreadPerTaskExecutor();

    private volatile @Nullable Thread running;
    private volatile boolean interrupted;

    static boolean areNeeded() {
        return !Thread.currentThread().isVirtual() && Caller.current() != null;
    }

    <T> T run(Body<T, IOException> step) throws IOException {
        if (!areNeeded()) {
            return step.call();
        }
        CompletableFuture<T> outcome = new CompletableFuture<>();
        THREADS.execute(() -> {
            running = Thread.currentThread(); // Pairs with interrupt(): each writes its field, and reads the other's.
            try {
                if (interrupted) {
                    throw new InterruptedIOException("The call was aborted.");
                }
                outcome.complete(step.call());
            } catch (Throwable failure) {
                outcome.completeExceptionally(failure);
            }
        });
        try {
            return outcome.join();
        } catch (CompletionException failed) {
            throw Bodies.<IOException>rethrow(requireNonNull(failed.getCause()));
        }
    }

    void interrupt() {
        interrupted = true;
        if (running instanceof Thread thread) {
            thread.interrupt();
        }
    }

    /** Returns a stream whose reads are such steps. Its buffer saves a small read from needing a thread. */
    InputStream reading(InputStream body) {
        return new BufferedInputStream(new FilterInputStream(body) {
            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                return run(() -> in.read(into, offset, length));
            }

            /** A gzip stream claims a byte that has yet to come, and the buffer would wait for it. */
            @Override
            public int available() {
                return 0;
            }
        });
    }
}
