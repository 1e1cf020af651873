package dev.coppice.internal.scheduler;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;

/**
 * Carries the JDK's socket pollers. They are virtual threads that start once in a JVM, on the scheduler of whoever
 * first waits for a socket, and they outlive any runtime. So they are started on this class, which passes each of their
 * runs to the oldest open host, or to the JDK's scheduler while there is none.
 */
final class Pollers implements Executor {

    private static final Pollers OF_THIS_JVM = new Pollers();

    private final Queue<StealingScheduler> hosts = new ConcurrentLinkedQueue<>();
    private boolean started;

    private Pollers() {}

    /** Offers {@code scheduler} as a host until it {@linkplain #leave leaves}. Pollers that run already stay put. */
    static synchronized void host(StealingScheduler scheduler) {
        Pollers pollers = OF_THIS_JVM;
        pollers.hosts.add(scheduler);
        if (!pollers.started) {
            pollers.started = true;
            Executor onRelay = run -> JdkInternals.threadsOn(pollers).newThread(run).start();
            CompletableFuture.runAsync(JdkInternals::startPollers, onRelay).join();
        }
    }

    static void leave(StealingScheduler scheduler) {
        OF_THIS_JVM.hosts.remove(scheduler);
    }

    /** A host that has just closed hands the run over to the JDK's scheduler, as it does any other. */
    @Override
    public void execute(Runnable run) {
        if (hosts.peek() instanceof StealingScheduler host) {
            host.executePoller(run);
        } else {
            JdkInternals.jdkScheduler().execute(run);
        }
    }
}
