package dev.coppice.internal.scheduler;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The platform threads under a scheduler, as the watchdog sees them. No method takes a lock that tasks use. */
public interface Carriers {

    List<CarrierStats> stats();

    /** Whether any carrier is running something. Cheap. */
    boolean isBusy();

    /** The runs that wait in the shared queue. */
    long injectDepth();

    /** Whether a run waits in any queue. */
    boolean hasWaitingWork();

    /** The steals of all carriers. */
    long steals();

    Backlog backlog();

    /** How many carriers there are without spares. */
    int parallelism();

    int spares();

    /** How many carriers wait on a pipe or a file while the scheduler lets others work in their place. */
    default int blocked() {
        return 0;
    }

    /** Adds or retires spares until there are {@code count}, or as many as are allowed. For the watchdog only. */
    void setSpares(int count);

    /** Queues an action that must not block, as work from outside would be queued. */
    void submit(Runnable probe);

    /**
     * Keeps the calling virtual thread off its carrier until the other queued work has begun, or a few tries have
     * passed. A carrier prefers its own queue, so a thread that merely yields can starve the others.
     */
    static void letOthersGoFirst() {
        Carriers own = JdkInternals.obstacle() == null && JdkInternals.currentCarrier() instanceof Worker worker
                ? worker.scheduler : new JdkCarriers();
        for (int tries = 0; tries < 8 && own.hasWaitingWork(); tries++) {
            LockSupport.parkNanos(TimeUnit.MICROSECONDS.toNanos(100));
        }
    }

    /** How many runs are queued where requests wait, and how many have ever been taken from there. */
    record Backlog(long queued, long taken) {}
}
