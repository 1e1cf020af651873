package dev.coppice;

import dev.coppice.internal.thread.Sleep;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.tree.Hook;
import dev.coppice.internal.tree.Job;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.ScopeNode;
import dev.coppice.internal.util.Bodies;
import dev.coppice.internal.util.CancelPoint;
import dev.coppice.internal.util.Nanos;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What running code can do about the task or scope that it is in. Outside any tree there is no deadline, and the only
 * cancellation is the thread's interrupt flag, which is left set.
 */
public final class Tasks {

    private Tasks() {}

    /**
     * Lets a long computation be cancelled, and share its worker: every 128th operation without a wait yields.
     *
     * @throws TaskCancelledException if the caller is cancelled
     */
    public static void checkpoint() {
        CancelPoint.before(CancelPoint.Kind.CHECKPOINT, null);
        ThreadState.current().checkpoint();
    }

    /**
     * Whether the caller is cancelled. Once true, it stays true until the cancelled task or scope ends. As with a
     * throw, the first true starts the {@linkplain TaskRuntimeBuilder#grace grace} for cleanup.
     */
    public static boolean isCancelled() {
        CancelPoint.before(CancelPoint.Kind.IS_CANCELLED, null);
        ThreadState thread = ThreadState.current();
        boolean cancelled = thread.isCancelled();
        if (cancelled) {
            thread.notice();
        }
        return cancelled;
    }

    /**
     * Returns the time left until the nearest deadline, never negative; empty if there is none. In an all-or-nothing
     * request that has had an effect, it includes the {@linkplain TaskRuntimeBuilder#overrun overrun}.
     */
    public static Optional<Duration> remaining() {
        long nanos = Node.current() instanceof Node node ? Job.remaining(node) : Nanos.FOREVER;
        return nanos == Nanos.FOREVER ? Optional.empty() : Optional.of(Duration.ofNanos(nanos));
    }

    /** The priority of the nearest {@link RootScope} that has one, or else {@link Priority#NORMAL}. */
    public static Priority priority() {
        return Node.current() instanceof Node node ? node.root().priority() : Priority.NORMAL;
    }

    /** The tenant of the nearest {@link RootScope} that has one. */
    public static Optional<String> tenant() {
        return Optional.ofNullable(Node.current()).map(node -> node.root().tenant());
    }

    /**
     * Lets the other tasks of this worker run first.
     *
     * @throws TaskCancelledException if the caller is cancelled
     */
    public static void yieldNow() {
        CancelPoint.before(CancelPoint.Kind.CHECKPOINT, null);
        ThreadState.current().yieldNow();
    }

    /**
     * Waits for at least {@code duration}, on the runtime's clock. Zero or less is a {@link #checkpoint}.
     *
     * <p><b>Cancellation.</b> Throws {@link TaskCancelledException} as soon as the caller is cancelled.
     */
    public static void sleep(Duration duration) {
        Sleep.sleep(Nanos.of(duration), null);
    }

    /**
     * Runs {@code body} on this thread, beyond the reach of any cancellation from outside, with a deadline of its own.
     * For cleanup, and for commits that must not be cut. What it throws counts as a failure even in a cancelled task.
     * Outside any tree there is no clock, so the body simply runs.
     *
     * <p><b>Cancellation.</b> A cancellation that arrives before or during the shield takes effect when it ends.
     *
     * @throws DeadlineExceededException if {@code timeout} cut the body short
     */
    public static <T extends @Nullable Object, X extends Throwable> T shield(Duration timeout, Body<T, X> body)
            throws X {
        return ScopeNode.shield(Nanos.of(timeout), body);
    }

    /** {@link #shield(Duration, Body)} for a body that returns nothing. */
    public static <X extends Throwable> void shield(Duration timeout, Action<X> body) throws X {
        shield(timeout, Bodies.of(body));
    }

    /**
     * Runs {@code body} on this thread, and {@code hook} on another if the caller is cancelled meanwhile. The hook
     * stops what an interrupt cannot: it closes a socket, or kills a process. It runs at most once, and its failure is
     * logged.
     *
     * <p><b>Cancellation.</b> If the caller is already cancelled, the hook runs, the body does not, and
     * {@link TaskCancelledException} is thrown. Leaving waits for a running hook, and no hook starts afterwards.
     * A shield inside the body does not hold the hook back.
     */
    public static <T extends @Nullable Object, X extends Throwable> T onCancel(
            Action<? extends Exception> hook, Body<T, X> body) throws X {
        try {
            return Hook.<T, X>around(hook, () -> {
                checkpoint();
                return body.call();
            });
        } catch (Throwable thrown) {
            ThreadState.current().notice();
            throw thrown;
        }
    }

    /** {@link #onCancel(Action, Body)} for a body that returns nothing. */
    public static <X extends Throwable> void onCancel(Action<? extends Exception> hook, Action<X> body) throws X {
        onCancel(hook, Bodies.of(body));
    }
}
