package dev.coppice.test;

import dev.coppice.internal.task.Launcher;
import dev.coppice.internal.thread.Activity;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.thread.Token;
import dev.coppice.internal.thread.Wait;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.TreeContext;
import dev.coppice.internal.util.Mutex;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Tells when a runtime is at rest. One pass over the trees is not enough, because a task that was seen waiting can be
 * woken by one that is seen later. So it takes passes in a row that find nobody running and nothing changed.
 */
final class Quiescence {

    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final int PASSES = 3;

    private final TreeContext context;
    private long fingerprint;
    private @Nullable String running;

    private Quiescence(TreeContext context) {
        this.context = context;
    }

    static void await(TreeContext context) {
        long start = System.nanoTime();
        long previous = 0;
        for (int still = 0; still < PASSES; ) {
            Quiescence pass = new Quiescence(context);
            pass.look();
            still = pass.running != null ? 0 : pass.fingerprint == previous ? still + 1 : 1;
            previous = pass.fingerprint;
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                throw new AssertionError("The runtime did not come to rest within " + PATIENCE.toSeconds() + " s: "
                        + Objects.requireNonNullElse(pass.running, "a task") + " keeps running.");
            }
            Thread.yield();
        }
    }

    private void look() {
        fingerprint = context.telemetry().tasks().admitted();
        context.roots().walk(this::look);
        fingerprint = 31 * fingerprint + context.telemetry().tasks().live();
        if (!context.cancellations().dispatcher().isIdle()) {
            running = "the delivery of a cancellation";
        }
        if (!context.background().isAtRest(this::isBlocked) || !Token.callbacks().isAtRest(this::isBlocked)) {
            running = "a hook or callback";
        }
    }

    private boolean look(Node node) {
        ThreadState thread = node.thread();
        fingerprint = 31 * fingerprint + System.identityHashCode(node) + (thread == null ? 0 : thread.turns());
        if (node.isInnermost() && !isAtRest(node, thread)) {
            running = node.path();
        }
        return running == null;
    }

    private boolean isAtRest(Node node, @Nullable ThreadState thread) {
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

    private boolean isBlocked(Thread thread) {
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
