package dev.coppice.test;

import dev.coppice.Action;
import dev.coppice.CancelCause;
import dev.coppice.internal.tree.CancelReason;
import dev.coppice.internal.util.Log;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Assumptions;

/**
 * A run that fails may leave a lock or a permit held in a singleton, and the next would wait for it for ever. So after
 * a failure each run has a time limit, and once one has passed it, the rest are skipped.
 */
final class HangGuard {

    private static final String REASON = "An earlier point has failed, and seems to have left a lock or a permit held.";
    private static final Duration LEAST_LIMIT = Duration.ofSeconds(3);

    private volatile @Nullable Throwable firstFailure;
    private volatile boolean hung;

    void noteFailure(Throwable failure) {
        if (firstFailure == null) {
            firstFailure = failure;
        }
    }

    Optional<String> reasonToSkip() {
        return hung ? Optional.of(REASON) : Optional.empty();
    }

    /** Runs a test method, whose attempts usually take {@code nanos}. */
    void run(long nanos, WaitLog log, Action<Throwable> test) throws Throwable {
        if (firstFailure == null) {
            test.run();
            return;
        }
        Thread tested = Thread.currentThread();
        CompletableFuture<Boolean> inTime = new CompletableFuture<Boolean>()
                .completeOnTimeout(false, LEAST_LIMIT.toNanos() + 10 * nanos, TimeUnit.NANOSECONDS);
        CompletableFuture<Void> stopped = inTime.thenAccept(ended -> {
            if (!ended) {
                hung = true;
                Log.warn(REASON + " If nothing can interrupt the wait for it, this test hangs.", firstFailure);
                log.tasks.requests().forEach(root -> root.cancel(CancelReason.of(CancelCause.REQUESTED, root)));
                tested.interrupt();
            }
        });
        try {
            test.run();
        } finally {
            inTime.complete(true);
            stopped.join();
            if (hung) {
                Thread.interrupted();
                Assumptions.abort(REASON);
            }
        }
    }
}
