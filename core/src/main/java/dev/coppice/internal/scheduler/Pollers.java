package dev.coppice.internal.scheduler;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Carries the JDK's socket pollers. They are virtual threads that start once in a JVM, on the scheduler of whoever
 * first waits for a socket, and they outlive any runtime. So they are started on this class, which passes each of their
 * runs to the oldest open host, or to the JDK's scheduler while there is none.
 */
final class Pollers implements Executor {

    private static final Pollers OF_THIS_JVM = new Pollers();

    private final Queue<StealingScheduler> hosts = new ConcurrentLinkedQueue<>();
    private volatile @Nullable Thread starter;
    private volatile boolean carried;

    private Pollers() {}

    /** Offers {@code scheduler} as a host until it {@linkplain #leave leaves}, and says whether pollers can come. */
    static synchronized boolean host(StealingScheduler scheduler) {
        Pollers pollers = OF_THIS_JVM;
        pollers.hosts.add(scheduler);
        if (pollers.starter == null) {
            CompletableFuture.runAsync(JdkInternals::startPollers, pollers::start).join();
        }
        return pollers.carried;
    }

    private void start(Runnable starting) {
        Thread thread = JdkInternals.threadsOn(this).newThread(starting);
        starter = thread;
        thread.start();
    }

    static void leave(StealingScheduler scheduler) {
        OF_THIS_JVM.hosts.remove(scheduler);
    }

    /** A host that has just closed hands the run over to the JDK's scheduler, as it does any other. */
    @Override
    public void execute(Runnable run) {
        if (Thread.currentThread() == starter) {
            carried = true;
        }
        if (hosts.peek() instanceof StealingScheduler host) {
            host.executePoller(run);
        } else {
            JdkInternals.jdkScheduler().execute(run);
        }
    }
}
