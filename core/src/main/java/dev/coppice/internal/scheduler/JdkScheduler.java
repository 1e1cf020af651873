package dev.coppice.internal.scheduler;

import dev.coppice.SchedulerType;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** The JDK's own carrier pool, which all of the JVM shares. */
final class JdkScheduler implements Scheduler {

    private final JdkCarriers carriers = new JdkCarriers();
    private final String reason;

    JdkScheduler(String reason) {
        this.reason = reason;
    }

    @Override
    public SchedulerType type() {
        return SchedulerType.JDK;
    }

    @Override
    public String reason() {
        return reason;
    }

    @Override
    public Thread newThread(Runnable body) {
        return JdkCarriers.newThread(body);
    }

    /**
     * A JDK carrier empties its own queue before it looks at outside work, so tasks that keep waking each other would
     * hold it for good. A timed park comes back through the outside queue, which lets the carrier's own queue run dry.
     */
    @Override
    public void admitOutsideWork() {
        if (carriers.hasOutsideWork()) {
            LockSupport.parkNanos(1);
        }
    }

    /** A parent that parked would be woken by each child in turn, ahead of the next. A yield puts it behind all. */
    @Override
    public boolean awaitBriefly(BooleanSupplier done, boolean unstarted, Runnable giveWay) {
        if (unstarted && Thread.currentThread().isVirtual()) {
            giveWay.run();
        }
        return done.getAsBoolean();
    }

    @Override
    public void heartbeat() {
        carriers.heartbeats.beat();
    }

    @Override
    public Carriers carriers() {
        return carriers;
    }

    @Override
    public void close() {
        // The carriers are the JVM's.
    }
}
