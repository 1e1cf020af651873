package dev.coppice.internal.scheduler;

import static java.util.Objects.requireNonNull;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One runtime's view of the JDK's carriers, through public API alone. */
public final class JdkCarriers implements Carriers {

    /** The JDK's default limit on its carriers, which each spare lifts by one. */
    private static final int MAX_BLOCKED = 256;
    private static final ThreadFactory THREADS = JdkInternals.threadsOnJdkScheduler();
    private static final AtomicReference<@Nullable Home> HOME = new AtomicReference<>();

    public final Heartbeats heartbeats = new Heartbeats();
    private volatile int requested;

    /** Makes an unstarted virtual thread on the JDK's scheduler, whatever the caller runs on. */
    public static Thread newThread(Runnable body) {
        return THREADS.newThread(body);
    }

    private static Home home() {
        if (HOME.get() == null) {
            HOME.compareAndSet(null, findHome());
        }
        return requireNonNull(HOME.get());
    }

    /** A JVM that has run a virtual thread and shows no carrier gets a pool that stays empty: nothing is watched. */
    private static Home findHome() {
        ThreadGroup root = Thread.currentThread().getThreadGroup();
        while (root.getParent() != null) {
            root = root.getParent();
        }
        Thread probe = newThread(() -> {});
        probe.start(); // The pool starts its first carrier on demand.
        for (boolean lastLook = false; !lastLook; Thread.yield()) {
            lastLook = !probe.isAlive();
            for (ForkJoinWorkerThread carrier : carriersIn(root)) {
                if (carrier.getThreadGroup() instanceof ThreadGroup group) {
                    return new Home(carrier.getPool(), group);
                }
            }
        }
        return new Home(new ForkJoinPool(), new ThreadGroup("no carriers"));
    }

    private static List<ForkJoinWorkerThread> carriersIn(ThreadGroup group) {
        Thread[] threads = new Thread[group.activeCount() + 16];
        List<ForkJoinWorkerThread> carriers = new ArrayList<>();
        for (int i = 0, count = group.enumerate(threads); i < count; i++) {
            if (threads[i] instanceof ForkJoinWorkerThread carrier
                    && carrier.getClass().getName().equals("jdk.internal.misc.CarrierThread")) {
                carriers.add(carrier);
            }
        }
        return carriers;
    }

    private static boolean isIdle(Thread carrier) {
        return LockSupport.getBlocker(carrier) instanceof ForkJoinPool;
    }

    private static ForkJoinPool pool() {
        return home().pool();
    }

    @Override
    public List<CarrierStats> stats() {
        ThreadMXBean jvm = ManagementFactory.getThreadMXBean();
        List<CarrierStats> stats = new ArrayList<>();
        for (ForkJoinWorkerThread carrier : carriersIn(home().group())) {
            stats.add(new CarrierStats(
                    carrier,
                    isIdle(carrier) ? CarrierStats.Activity.PARKED : CarrierStats.Activity.RUNNING,
                    0,
                    jvm.getThreadCpuTime(carrier.threadId()),
                    carrier.getQueuedTaskCount(),
                    null));
        }
        return stats;
    }

    @Override
    public boolean isBusy() {
        return pool().getActiveThreadCount() > 0 || (home().spares().uncounted() > 0 && held() > 0);
    }

    @Override
    public long injectDepth() {
        return pool().getQueuedSubmissionCount();
    }

    boolean hasOutsideWork() {
        return pool().hasQueuedSubmissions();
    }

    @Override
    public boolean hasWaitingWork() {
        return hasOutsideWork() || pool().getQueuedTaskCount() > 0;
    }

    @Override
    public long steals() {
        return pool().getStealCount();
    }

    @Override
    public Backlog backlog() {
        return new Backlog(injectDepth(), steals());
    }

    @Override
    public int parallelism() {
        return home().spares().regular();
    }

    @Override
    public int spares() {
        return requested;
    }

    @Override
    public int blocked() {
        return Math.clamp(held() - pool().getActiveThreadCount() - home().spares().uncounted(), 0, MAX_BLOCKED);
    }

    private static long held() {
        return carriersIn(home().group()).stream().filter(carrier -> !isIdle(carrier)).count();
    }

    @Override
    public void setSpares(int count) {
        if (count != requested) {
            home().spares().request(this, count);
            requested = count;
        }
    }

    @Override
    public void submit(Runnable probe) {
        newThread(probe).start();
    }

    private record Home(ForkJoinPool pool, ThreadGroup group, JdkSpares spares) {
        Home(ForkJoinPool pool, ThreadGroup group) {
            this(pool, group, new JdkSpares(pool, Thread::start));
        }
    }
}
