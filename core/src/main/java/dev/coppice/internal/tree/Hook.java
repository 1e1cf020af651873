package dev.coppice.internal.tree;

import static java.util.Objects.requireNonNull;

import dev.coppice.Action;
import dev.coppice.Body;
import dev.coppice.internal.thread.Signal;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.thread.UncancellableWait;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * What stops the code that a node's thread is in, such as an {@code onCancel} block. Until the node is cancelled it
 * allocates nothing, and its thread may enter it again.
 *
 * <ol>
 *   <li>The canceller and the leaving thread race to replace {@link #OPEN}: with a {@link Run}, or with null.
 *   <li>If the canceller wins, they race to claim that run. So the action runs at most once for each entry, and the
 *       thread does not leave while it does.
 * </ol>
 */
public abstract class Hook {

    private static final Object OPEN = new Object();
    private static final AtomicReferenceFieldUpdater<Hook, @Nullable Object> STATE =
            AtomicReferenceFieldUpdater.newUpdater(Hook.class, Object.class, "state");

    final Node node;
    /** Published by {@link Node#hooks}. A canceller that reads a later one is followed by the poller. */
    @Nullable Hook outer;
    private volatile @Nullable Object state;

    Hook(Node node) {
        this.node = node;
    }

    /** Runs {@code body}, and {@code action} beside it if the caller's node is or becomes cancelled. */
    public static <T extends @Nullable Object, X extends Throwable> T around(
            Action<? extends Exception> action, Body<T, X> body) throws X {
        ThreadState thread = ThreadState.current();
        Node node = Node.on(thread);
        if (node == null) {
            return body.call();
        }
        requireNonNull(action, "hook");
        return new Hook(node) {
            @Override
            void cancel() throws Exception {
                action.run();
            }
        }.<T, X>around(thread, body);
    }

    abstract void cancel() throws Exception;

    /** Returns false if {@link #cancel} has left the code to end by itself. */
    boolean wasStopped() {
        return true;
    }

    final <T extends @Nullable Object, X extends Throwable> T around(ThreadState thread, Body<T, X> body) throws X {
        outer = node.hooks;
        STATE.lazySet(this, OPEN);
        node.hooks = this; // Pairs with Node.cancel(), which sets the reason and then reads the hooks.
        try {
            if (node.mustStop()) {
                fire();
            }
            return body.call();
        } finally {
            try {
                if (node.isCancelled() || !STATE.compareAndSet(this, OPEN, null)) {
                    leaveCancelled(thread);
                }
            } finally {
                node.hooks = outer; // Until then, a start that was lost can be repeated.
            }
        }
    }

    /** The thread that runs it makes the claim, so this can be repeated. */
    final void fire() {
        if (pendingRun() instanceof Run run && !run.claimed.get()) {
            node.context.background().run("An onCancel hook of " + node.path(), () -> {
                if (run.leaving || node.mustStop()) { // If not, it is fired again later.
                    run.once();
                }
            });
        }
    }

    /** Returns null if the thread has left. */
    private @Nullable Run pendingRun() {
        if (state == OPEN) {
            STATE.compareAndSet(this, OPEN, new Run());
        }
        return state instanceof Run run ? run : null;
    }

    private void leaveCancelled(ThreadState thread) {
        Run run = requireNonNull(pendingRun());
        if (!run.claimed.get() && node.mustStop()) {
            run.leaving = true;
            fire(); // The body may have noticed the reason first, and left its socket or process behind.
        } else if (run.claimed.compareAndSet(false, true)) {
            return;
        }
        UncancellableWait wait = new UncancellableWait(thread) {
            @Override
            protected boolean isReady() {
                return run.ended.hasFired();
            }

            @Override
            public String kind() {
                return "hook";
            }
        };
        run.ended.listen(wait);
        wait.awaitToTheEnd();
    }

    private final class Run {
        final AtomicBoolean claimed = new AtomicBoolean();
        final Signal ended = new Signal();
        volatile boolean leaving;

        void once() throws Exception {
            if (claimed.compareAndSet(false, true)) {
                boolean stopped = true;
                try {
                    cancel();
                    stopped = wasStopped();
                } finally {
                    if (stopped && node.cancelReason() instanceof CancelReason reason) {
                        reason.noteStoppedWork(); // The thread does not leave before the signal.
                    }
                    ended.fire();
                }
            }
        }
    }
}
