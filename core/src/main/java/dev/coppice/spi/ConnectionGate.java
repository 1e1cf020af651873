package dev.coppice.spi;

import dev.coppice.OverloadedException;
import java.time.Duration;

/**
 * A gate in front of a pool of connections, made by {@link Extensions#addConnectionGate}. The pool still has the last
 * word: whatever {@link #enter} returns, the borrower goes on to ask the pool, and so gets the pool's own exceptions.
 * Thread-safe.
 */
public interface ConnectionGate {

    /**
     * Waits for the calling thread's turn, if the gate is ordered. A caller that holds one of the pool's connections,
     * or whose ancestor does, does not wait.
     *
     * <p><b>Cancellation.</b> It ends the wait, as the timeout does, and nothing is thrown.
     *
     * @param size how many connections the pool may have by now
     * @throws OverloadedException if the caller is shed
     */
    Turn enter(int size, Duration timeout);

    /** Says whether borrowers wait at the gate from now on. */
    void setOrdered(boolean ordered);

    /** One borrower's place. It must be released, whether the pool has lent it a connection or not. */
    interface Turn extends Permit {

        /** The pool has lent the connection. Call it on the thread that entered. */
        void lent();
    }
}
