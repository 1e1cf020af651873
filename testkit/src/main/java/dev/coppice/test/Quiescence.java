package dev.coppice.test;

import dev.coppice.internal.task.Launcher;
import dev.coppice.internal.thread.Activity;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.thread.Token;
import dev.coppice.internal.thread.Wait;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.TreeContext;
import dev.coppice.internal.tree.TreeWalk;
import dev.coppice.internal.util.Mutex;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells when a runtime is at rest. One pass over the trees is not enough, because a task that was seen waiting can be
 * woken by one that is seen later. So it takes passes in a row that find nobody running and nothing changed.
 */
final class Quiescence {

    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final int PASSES = 3;
    /** For how long to spin, before pausing between passes. */
    private static final long SPIN_NANOS = 1_000_000;

    private final TreeContext context;
    private final Predicate<Node> atRest;
    private long fingerprint;
    private @Nullable String running;

    private Quiescence(TreeContext context, Predicate<Node> atRest) {
        this.context = context;
        this.atRest = atRest;
    }

    static void await(TreeContext context) {
        if (await(context, context.roots()::list, Quiescence::isAtRest, PATIENCE) instanceof String running) {
            throw new AssertionError("The runtime did not come to rest within " + PATIENCE.toSeconds() + " s: "
                    + running + " keeps running.");
        }
    }

    /** Waits until all nodes beneath {@code tops} are {@code atRest}, and returns null, or else what still runs. */
    static @Nullable String await(
            TreeContext context, Supplier<List<Node>> tops, Predicate<Node> atRest, Duration patience) {
        long start = System.nanoTime();
        long previous = 0;
        for (int still = 0; still < PASSES; ) {
            Quiescence pass = new Quiescence(context, atRest);
            pass.look(tops.get());
            still = pass.running != null ? 0 : pass.fingerprint == previous ? still + 1 : 1;
            previous = pass.fingerprint;
            long waited = System.nanoTime() - start;
            if (waited > patience.toNanos()) {
                return Objects.requireNonNullElse(pass.running, "a task");
            }
            if (pass.running != null && waited > SPIN_NANOS) {
                LockSupport.parkNanos(SPIN_NANOS / 10);
            } else {
                Thread.yield();
            }
        }
        return null;
    }

    /** Returns false if it runs out of patience. */
    static boolean awaitUntil(BooleanSupplier condition, Duration patience) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > patience.toNanos()) {
                return false;
            }
            LockSupport.parkNanos(100_000);
        }
        return true;
    }

    private void look(List<Node> tops) {
        fingerprint = context.telemetry().tasks().admitted();
        tops.forEach(top -> TreeWalk.from(top, this::look));
        fingerprint = 31 * fingerprint + context.telemetry().tasks().live();
        if (!context.cancellations().dispatcher().isIdle()) {
            running = "the delivery of a cancellation";
        }
        if (!context.background().isAtRest(Quiescence::isBlocked)
                || !Token.callbacks().isAtRest(Quiescence::isBlocked)) {
            running = "a hook or callback";
        }
    }

    private boolean look(Node node) {
        ThreadState thread = node.thread();
        fingerprint = 31 * fingerprint + System.identityHashCode(node) + (thread == null ? 0 : thread.turns());
        if (node.isInnermost() && !atRest.test(node)) {
            running = node.path();
        }
        return running == null;
    }

    /** Returns true if it waits for a reply from outside the process. */
    static boolean isInACall(Node node) {
        return node.activity() instanceof Activity activity && !(activity instanceof Wait)
                && !(activity instanceof Launcher.Seat);
    }

    static boolean isAtRest(Node node) {
        ThreadState thread = node.thread();
        Activity activity = node.activity();
        if (thread == null) {
            return activity instanceof Launcher.Seat seat && seat.isQueued() && !node.isCancelled();
        }
        if (thread.javaThread() == Thread.currentThread()) {
            return true;
        }
        if (!(activity instanceof Wait) && node.isCancelled()) {
            boolean blocked = isBlocked(thread.javaThread());
            thread.interruptIfCancelled(); // Or the next look of the runtime's own could still wake it.
            return blocked && isBlocked(thread.javaThread());
        }
        return activity instanceof Wait wait
                ? !wait.isOver() && !isInterrupted(thread) : isBlocked(thread.javaThread());
    }

    private static boolean isInterrupted(ThreadState thread) {
        return thread.javaThread().isInterrupted();
    }

    private static boolean isBlocked(Thread thread) {
        Thread.State state = thread.getState();
        if (state == Thread.State.RUNNABLE && !thread.isVirtual()) {
            StackTraceElement[] stack = thread.getStackTrace();
            return stack.length > 0 && stack[0].isNativeMethod() && stack[0].getClassName().startsWith("sun.nio.ch.");
        }
        return (state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING)
                && !thread.isInterrupted()
                && !(LockSupport.getBlocker(thread) instanceof Mutex);
    }
}
