package dev.coppice.spi;

import dev.coppice.OverloadedException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A gate in front of a pool of connections, made by {@link Extensions#addConnectionGate}. A borrower calls
 * {@link #tryEnter} first, and {@link #enter} or {@link #waitInThePool} if that fails. The pool still has the last
 * word: whatever they return, the borrower goes on to ask the pool, and so gets the pool's own exceptions. Thread-safe.
 */
public interface ConnectionGate {

    /**
     * Returns a permit if one is free and nobody waits, or else null.
     *
     * @param size how many permits the gate has from now on
     */
    @Nullable Permit tryEnter(int size);

    /**
     * Waits at the gate for the calling thread's turn.
     *
     * <p><b>Cancellation.</b> It ends the wait, as the timeout does, and nothing is thrown.
     *
     * @throws OverloadedException if the caller is shed
     */
    Turn enter(Duration timeout);

    /**
     * Returns at once, for a borrower that will wait in the pool, as one that already holds a connection must. It
     * counts as waiting until the pool has answered.
     */
    Turn waitInThePool();
    /** Lets those who are in {@link #enter} go on, and wait in the pool instead. */
    void sendWaitersToThePool();

    /** Says whether waiters are ordered by priority and tenant, and shed. If not, they are served as they came. */
    void setOrdered(boolean ordered);

    /** One borrower's place. It must be released, whether the pool has lent it a connection or not. */
    interface Turn extends Permit {

        /** The pool has lent the connection. Call it on the thread that entered. */
        void lent();
    }
}
