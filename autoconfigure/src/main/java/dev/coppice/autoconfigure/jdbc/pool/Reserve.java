package dev.coppice.autoconfigure.jdbc.pool;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The connections that a pool keeps for callers who borrow while they hold one, as {@code REQUIRES_NEW} does. If such
 * callers could take them all, each would wait for the others. Threads race for its fields, which can only move the
 * moment when a limit starts or ends.
 */
final class Reserve {

    /** Nothing is kept once nobody has borrowed twice for this long. */
    private static final long KEPT_FOR = TimeUnit.MINUTES.toNanos(10);

    /** How many connections belong to threads that are asking for another. */
    private final AtomicInteger stuck = new AtomicInteger();

    private volatile long lastSeen;
    private volatile int mostHeld;
    /** For how many connections in one caller's hands the limit allows, before the last that it needs. */
    private volatile int allowsFor;

    /** Returns how many callers may hold a first connection, so that one of them can always get all that it needs. */
    int limit(int size) {
        int held = allowsFor;
        if (held == 0) {
            return size;
        }
        if (System.nanoTime() - lastSeen > KEPT_FOR) {
            allowsFor = 0;
            mostHeld = 0;
        }
        return Math.max(1, (size - 1) / held);
    }

    /**
     * A caller asks for another connection, and must call {@link #leave} afterwards. Returns false if that deadlocks
     * the pool. Allowing for a third connection halves the limit, so it takes such a deadlock to do that.
     */
    boolean enter(Loans.Held held, int size) {
        lastSeen = held.askedAt();
        mostHeld = Math.max(mostHeld, held.own());
        boolean deadlocks = stuck.addAndGet(held.own()) >= size && held.own() > 0;
        allowsFor = Math.max(allowsFor, deadlocks ? Math.max(1, mostHeld) : 1);
        return !deadlocks;
    }

    void leave(Loans.Held held) {
        stuck.addAndGet(-held.own());
    }
}
