package dev.coppice.internal.tree;

import static java.util.Objects.requireNonNull;

import dev.coppice.Action;
import dev.coppice.Body;
import dev.coppice.internal.thread.Signal;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.thread.UncancellableWait;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * An {@code onCancel} block. The canceller and the leaving thread race for {@link #claimed}, so it runs at most once.
 */
public final class Hook {

    final @Nullable Hook outer;
    private final Node node;
    private final Action<? extends Exception> action;
    private final AtomicBoolean claimed = new AtomicBoolean();
    private final Signal ended = new Signal();
    private volatile boolean leaving;

    private Hook(Node node, Action<? extends Exception> action) {
        this.node = node;
        this.action = action;
        this.outer = node.hooks;
    }

    /** Runs {@code body}, and {@code action} beside it if the caller's node is or becomes cancelled. */
    public static <T extends @Nullable Object, X extends Throwable> T around(
            Action<? extends Exception> action, Body<T, X> body) throws X {
        ThreadState thread = ThreadState.current();
        Node node = Node.on(thread);
        if (node == null) {
            return body.call();
        }
        Hook hook = new Hook(node, requireNonNull(action, "hook"));
        node.hooks = hook; // Pairs with Node.cancel(), which sets the mark and then reads the hooks.
        try {
            if (node.mustStop()) {
                hook.fire();
            }
            return body.call();
        } finally {
            try {
                hook.leave(thread);
            } finally {
                node.hooks = hook.outer; // Until then, a start that was lost can be repeated.
            }
        }
    }

    /** The thread that runs it makes the claim. So if a full heap keeps that from starting, this can be repeated. */
    void fire() {
        if (!claimed.get()) {
            node.forest.background.run("An onCancel hook of " + node.path(), () -> {
                if (leaving || node.mustStop()) { // If not, it is fired again later.
                    runOnce();
                }
            });
        }
    }

    private void runOnce() throws Exception {
        if (claimed.compareAndSet(false, true)) {
            try {
                action.run();
            } finally {
                ended.fire();
            }
        }
    }

    private void leave(ThreadState thread) {
        if (!claimed.get() && node.mustStop()) {
            leaving = true;
            fire(); // The body may have noticed the mark first, and left its socket or process behind.
        } else if (claimed.compareAndSet(false, true)) {
            return;
        }
        UncancellableWait wait = new UncancellableWait(thread) {
            @Override
            protected boolean isReady() {
                return ended.hasFired();
            }

            @Override
            public String kind() {
                return "hook";
            }
        };
        ended.listen(wait);
        wait.awaitToTheEnd();
    }
}
