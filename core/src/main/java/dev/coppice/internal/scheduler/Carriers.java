package dev.coppice.internal.scheduler;

import java.util.List;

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
}
