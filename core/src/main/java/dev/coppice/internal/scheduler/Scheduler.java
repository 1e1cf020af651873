package dev.coppice.internal.scheduler;

import dev.coppice.SchedulerType;
import java.util.Locale;
import java.util.function.BooleanSupplier;

/** Carries a runtime's virtual threads. */
public interface Scheduler extends AutoCloseable {

    /**
     * Builds the scheduler that {@code type} asks for. {@code AUTO} is the JDK's: Coppice's takes over the JVM's socket
     * pollers, which an application that has opened {@code java.lang} for another library has not asked for.
     */
    static Scheduler create(SchedulerType type, int workers, int maxSpares) {
        String reason = "coppice.scheduler.type is " + type.name().toLowerCase(Locale.ROOT);
        if (type != SchedulerType.COPPICE) {
            return new JdkScheduler(reason);
        }
        if (JdkInternals.obstacle() instanceof String obstacle) {
            throw new SchedulerUnavailableException(reason + ", but " + obstacle + ".");
        }
        return new StealingScheduler(workers, maxSpares, reason);
    }

    /** {@code COPPICE} or {@code JDK}. */
    SchedulerType type();

    /** Why this type was chosen. */
    String reason();

    /** Returns true if a server's virtual threads should be started on it, in place of the JDK's scheduler. */
    default boolean takesRequests() {
        return false;
    }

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

    /** Called by a thread that starts a root or a task, to show the watchdog that its carrier is not stalled. */
    default void heartbeat() {}

    /** For the watchdog: lets the JDK run the socket pollers that have been waiting since the last call. */
    default void rescuePollers() {}

    Carriers carriers();

    /** Those that a server's virtual threads run on. */
    default Carriers carriersOfRequests() {
        return takesRequests() ? carriers() : new JdkCarriers();
    }

    /** Stops the workers. Virtual threads that are still alive go on, on the JDK's scheduler. */
    @Override
    void close();
}
