package dev.coppice.autoconfigure.jdbc.pool;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The connections that a pool keeps for callers who borrow while they hold one, as {@code REQUIRES_NEW} does. If such
 * callers could take them all, each would wait for the others. Threads race for its fields, which can only move the
 * moment when a limit starts or ends.
 */
final class Reserve {

    /** For how long a second borrow, or a deadlock, is remembered. */
    private static final long MEMORY = TimeUnit.MINUTES.toNanos(10);

    /** How many connections belong to threads that are asking for another. */
    private final AtomicInteger stuck = new AtomicInteger();

    private volatile Loans.@Nullable Held lastSeen;
    private volatile Loans.@Nullable Held deepest;
    /** Allowing for a third connection halves the limit, so it takes a deadlock to do that. */
    private volatile Loans.@Nullable Held lastDeadlock;

    /**
     * Returns how many callers may hold a first connection, so that one of them can always get all that it needs.
     *
     * @param taken how many of the pool's connections the gate does not count
     */
    int limit(int size, int taken) {
        if (!isRecent(lastSeen)) {
            return size;
        }
        int held = lastDeadlock instanceof Loans.Held deadlock && isRecent(deadlock) ? deadlock.own() : 1;
        return Math.max(1, (size - taken - 1) / held);
    }

    private static boolean isRecent(Loans.@Nullable Held event) {
        return event != null && System.nanoTime() - event.askedAt() < MEMORY;
    }

    /**
     * A caller asks for another connection, and must call {@link #leave} afterwards. Returns false if that deadlocks
     * the pool. One thread that has borrowed all of it may have handed the connections to others.
     */
    boolean enter(Loans.Held held, int size) {
        lastSeen = held;
        Loans.Held deepestNow = deepest instanceof Loans.Held last && last.own() > held.own() && isRecent(last)
                ? last : held;
        deepest = deepestNow;
        if (stuck.addAndGet(held.own()) < size || held.own() == 0 || held.own() >= size) {
            return true;
        }
        // The deepest caller may have no part in this deadlock, so it counts for no more than two.
        lastDeadlock = new Loans.Held(Math.min(deepestNow.own(), Math.max(2, held.own())), false, held.askedAt());
        return false;
    }

    void leave(Loans.Held held) {
        stuck.addAndGet(-held.own());
    }
}
