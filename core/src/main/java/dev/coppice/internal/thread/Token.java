package dev.coppice.internal.thread;

import static java.util.Objects.requireNonNull;

import dev.coppice.Action;
import dev.coppice.CancellationToken;
import dev.coppice.internal.util.CancelPoint;
import dev.coppice.internal.util.Nanos;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The {@link CancellationToken}. A child adds itself and then reads its parent's signal; a canceller does the reverse.
 */
public final class Token implements CancellationToken {

    private static final BackgroundActions CALLBACKS = new BackgroundActions();

    private final @Nullable Token parent;
    private final boolean cancellable;
    private final BackgroundActions callbacks;
    private final Signal signal = new Signal();
    private final Set<Token> children = ConcurrentHashMap.newKeySet();

    /** Makes a token that belongs to no runtime. */
    public Token() {
        this(null, true, CALLBACKS);
    }

    /** Makes a token whose callbacks, and those of its descendants, run on {@code callbacks}. */
    public Token(BackgroundActions callbacks, boolean cancellable) {
        this(null, cancellable, callbacks);
    }

    private Token(@Nullable Token parent, boolean cancellable, BackgroundActions callbacks) {
        this.parent = parent;
        this.callbacks = callbacks;
        this.cancellable = cancellable;
    }

    /** What runs the callbacks of tokens without a runtime. */
    public static BackgroundActions callbacks() {
        return CALLBACKS;
    }

    @Override
    public Token child() {
        Token child = new Token(this, true, callbacks);
        children.add(child);
        if (isCancelled()) {
            child.fire();
        }
        return child;
    }

    @Override
    public void cancel() {
        if (!cancellable) {
            throw new IllegalStateException("Only the runtime cancels its shutdown token. Cancel a child() of it.");
        }
        fire();
    }

    /** Stops following the parent, without being cancelled. */
    public void detach() {
        if (parent != null) {
            parent.children.remove(this);
        }
    }

    public void fire() {
        Deque<Token> pending = new ArrayDeque<>();
        for (Token token = this; token != null; token = pending.poll()) {
            if (token.signal.fire()) {
                pending.addAll(token.children);
                token.detach();
            }
        }
    }

    @Override
    public boolean isCancelled() {
        return signal.hasFired();
    }

    @Override
    public void await() {
        await(Nanos.FOREVER);
    }

    @Override
    public boolean await(Duration timeout) {
        return await(Nanos.of(timeout));
    }

    private boolean await(long timeout) {
        ThreadState thread = ThreadState.current();
        CancelPoint point = thread.beginWait(CancelPoint.Kind.TOKEN, null);
        Wait.End end = signal.await(thread, timeout, "token", null, true);
        if (end == Wait.End.CANCELLED) {
            throw thread.cancellation();
        }
        point.after();
        return end == Wait.End.READY;
    }

    @Override
    public Registration onCancel(Action<? extends Exception> callback) {
        requireNonNull(callback, "callback");
        Runnable listener = () -> callbacks.run("A callback of a cancellation token", callback);
        signal.listen(listener);
        return () -> signal.forget(listener);
    }

    public Signal signal() {
        return signal;
    }
}
