package dev.coppice.internal.scheduler;

import dev.coppice.SchedulerType;
import java.util.function.BooleanSupplier;

/** Carries a runtime's virtual threads. */
public interface Scheduler extends AutoCloseable {

    /**
     * Builds the scheduler that {@code type} asks for, or the best one available for {@code AUTO}.
     *
     * @param mayReachOut whether it may carry more than tasks, which it does only if it was asked for by name
     */
    static Scheduler create(SchedulerType type, int workers, int maxSpares, boolean mayReachOut) {
        String obstacle = JdkInternals.obstacle();
        if (type == SchedulerType.JDK) {
            return new JdkScheduler("coppice.scheduler.type is jdk");
        }
        if (obstacle == null) {
            String reason = type == SchedulerType.AUTO ? "java.lang is open" : "coppice.scheduler.type is coppice";
            // A lone worker has no spare, so one stall would stop every request.
            return new StealingScheduler(
                    workers, maxSpares, reason, mayReachOut && type == SchedulerType.COPPICE && workers > 1);
        }
        if (type == SchedulerType.AUTO) {
            return new JdkScheduler(obstacle + "; for the coppice scheduler, add " + JdkInternals.FLAG);
        }
        throw new SchedulerUnavailableException("coppice.scheduler.type is coppice, but " + obstacle + ".");
    }

    /** {@code COPPICE} or {@code JDK}. */
    SchedulerType type();

    /** Why this type was chosen. */
    String reason();

    Reach reach();

    /** Makes an unstarted virtual thread. */
    Thread newThread(Runnable body);

    default void start(String name, Runnable body) {
        Thread thread = newThread(body);
        thread.setName(name);
        thread.start();
    }

    /** The same for a scope's task, which may get the thread of one that has ended. */
    default void startChild(String name, Runnable body) {
        start(name, body);
    }

    /** Called now and then by a virtual thread that keeps coming back, so that work from outside gets its turn. */
    void admitOutsideWork();

    /**
     * Gives tasks a few microseconds to end, if that is likely to cost less than parking; says whether they did.
     *
     * @param unstarted whether the caller waits for one task, which has not begun
     * @param giveWay how the caller yields
     */
    boolean awaitBriefly(BooleanSupplier done, boolean unstarted, Runnable giveWay);

    /** For the watchdog: lets the JDK run the socket pollers that have been waiting since the last call. */
    default void rescuePollers() {}

    Carriers carriers();

    /** Those that a server's virtual threads run on. */
    default Carriers carriersOfRequests() {
        return reach() == Reach.TASKS ? new JdkCarriers() : carriers();
    }

    /** Stops the workers. Virtual threads that are still alive go on, on the JDK's scheduler. */
    @Override
    void close();
}
