package dev.coppice.internal.thread;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/** Something that happens once. Each listener runs exactly once unless it is removed first, and must not block. */
public final class Signal {

    private static final Object FIRED = new Object();
    private static final AtomicReferenceFieldUpdater<Signal, @Nullable Object> STATE =
            AtomicReferenceFieldUpdater.newUpdater(Signal.class, Object.class, "state");

    /** Null, one {@link Runnable}, a {@link Crowd}, or {@link #FIRED}. */
    private volatile @Nullable Object state;

    public boolean hasFired() {
        return state == FIRED;
    }

    /** Runs the listeners, and says whether this call was the first. */
    public boolean fire() {
        Object was = STATE.getAndSet(this, FIRED);
        if (was instanceof Runnable only) {
            only.run();
        } else if (was instanceof Crowd crowd) {
            crowd.listeners.forEach(crowd::runOnce);
        }
        return was != FIRED;
    }

    /** Adds a listener, or runs it now if the signal has fired. */
    public void listen(Runnable listener) {
        while (true) {
            Object seen = state;
            if (seen == FIRED) {
                listener.run();
                return;
            }
            if (seen instanceof Crowd crowd) {
                crowd.listeners.add(listener);
                if (hasFired()) { // Pairs with fire(), whose pass over the crowd may have missed this one.
                    crowd.runOnce(listener);
                }
                return;
            }
            Object next = seen instanceof Runnable first ? new Crowd(first, listener) : listener;
            if (STATE.compareAndSet(this, seen, next)) {
                return;
            }
        }
    }

    public void forget(Runnable listener) {
        if (!hasFired() && !STATE.compareAndSet(this, listener, null) && state instanceof Crowd crowd) {
            crowd.listeners.remove(listener);
        }
    }

    /** Waits for the signal, showing the wait as {@code kind} and {@code subject}. */
    public Wait.End await(
            ThreadState thread, long timeout, String kind, @Nullable String subject, boolean mayHideEffects) {
        Wait wait = new Wait(thread) {
            @Override
            protected boolean isReady() {
                return hasFired();
            }

            @Override
            public String kind() {
                return kind;
            }

            @Override
            public @Nullable String subject() {
                return subject;
            }

            @Override
            public boolean mayHideEffects() {
                return mayHideEffects;
            }
        };
        listen(wait);
        Wait.End end = wait.await(timeout, null);
        forget(wait);
        return end;
    }

    private static final class Crowd {
        final Set<Runnable> listeners = ConcurrentHashMap.newKeySet();

        Crowd(Runnable first, Runnable second) {
            listeners.add(first);
            listeners.add(second);
        }

        void runOnce(Runnable listener) {
            if (listeners.remove(listener)) {
                listener.run();
            }
        }
    }
}
