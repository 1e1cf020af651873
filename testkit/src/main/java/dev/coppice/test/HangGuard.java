package dev.coppice.test;

import dev.coppice.Action;
import dev.coppice.CancelCause;
import dev.coppice.internal.tree.CancelReason;
import dev.coppice.internal.util.Log;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Assumptions;

/**
 * A run may leave a lock or a permit held in a singleton, and the next would wait for it for ever. So a run has limited
 * time to come to its point, and once one has not, the rest are skipped.
 */
final class HangGuard {

    private static final String REASON = "A run did not come to its point. An earlier one seems to have left a lock or "
            + "a permit held: assert that it is free after the attempt, to find which.";
    private static final Duration LIMIT = Duration.ofSeconds(30);
    private static final Duration LIMIT_AFTER_A_FAILURE = Duration.ofSeconds(3);
    private static final boolean DEBUGGED = ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
            .anyMatch(argument -> argument.contains("jdwp"));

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

    /** Runs a test method. If it hangs, it fails, unless the run that is to blame has failed already. */
    void run(Cut cut, WaitLog log, Action<Throwable> test) throws Throwable {
        Thread tested = Thread.currentThread();
        Duration limit = (firstFailure == null ? LIMIT : LIMIT_AFTER_A_FAILURE).plusNanos(10 * cut.plan.nanos());
        CompletableFuture<Boolean> inTime =
                new CompletableFuture<Boolean>().completeOnTimeout(false, limit.toNanos(), TimeUnit.NANOSECONDS);
        CompletableFuture<Void> stopped = inTime.thenAccept(ended -> {
            if (!ended && cut.reached() == null && !DEBUGGED) {
                hung = true;
                Log.warn(REASON + Log.format(List.of(tested.getStackTrace())), firstFailure); // A lock() stays hung.
                log.tasks.requests().forEach(root -> root.cancel(CancelReason.of(CancelCause.REQUESTED, root)));
                tested.interrupt();
            }
        });
        try {
            test.run();
        } catch (Throwable thrown) {
            if (!hung) {
                throw thrown;
            }
        } finally {
            inTime.complete(true);
            stopped.join();
        }
        if (hung) {
            Thread.interrupted();
            Assumptions.assumeTrue(firstFailure == null, REASON);
            throw new AssertionError(REASON);
        }
    }
}
