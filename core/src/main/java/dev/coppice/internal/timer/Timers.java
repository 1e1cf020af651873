package dev.coppice.internal.timer;

/** A runtime's clock, and the actions that are due on it. Times are nanoseconds, and never negative. */
public interface Timers extends AutoCloseable {

    long now();

    /**
     * Runs {@code action} once, no earlier than {@code due}, and again if it ran out of memory. The action must not
     * block: it delays all others.
     */
    Timer schedule(long due, Runnable action);

    /** The timers that have neither fired nor been cancelled. */
    int pending();

    /** Asks again for a thread, if timers are waiting for one that the system refused. */
    default void startPostponed() {}

    /** Lets go of the thread once nothing is pending. Timers keep working, for tasks that outlive their runtime. */
    @Override
    void close();

    /** A scheduled action. */
    interface Timer {

        /** Forgets the action, unless it has already started. */
        void cancel();
    }
}
