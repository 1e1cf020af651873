package dev.coppice.internal.watchdog;

import dev.coppice.SchedulerType;
import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.overload.AdmissionControl;
import dev.coppice.internal.scheduler.JdkCarriers;
import dev.coppice.internal.thread.Token;
import dev.coppice.internal.tree.TreeContext;
import dev.coppice.internal.util.ErrorSurvival;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.snapshot.RootProfile;
import dev.coppice.snapshot.StallSnapshot;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The platform thread that looks at the workers several times in each stall threshold. It never logs and takes no lock
 * that tasks use, because whoever holds that lock may be queued behind the very stall that it has to relieve.
 *
 * <p>Runs are timed on a clock of its own, which stands still when the watchdog does. So a pause of the whole process
 * makes no run look long, and is reported as what it is.
 */
public final class Watchdog implements AutoCloseable {

    private static final long MAX_TICK = TimeUnit.MILLISECONDS.toNanos(25);
    private static final long UNJOINED_GRACE = TimeUnit.SECONDS.toNanos(1);
    private static final long OMISSIONS_PERIOD = TimeUnit.SECONDS.toNanos(1);

    final Stalls stalls;
    final Sampler sampler;
    private final TreeContext context;
    private final WatchSettings settings;
    private final Diagnosis diagnosis;
    private final List<StallWatch> watches = new ArrayList<>();
    private final ClassLoading loading = ClassLoading.inThisJvm();
    private final AtomicLong pauses = new AtomicLong();
    private final Thread thread;
    private volatile @Nullable Pause lastPause;
    private volatile boolean closed;

    // The watchdog's thread only.
    private @Nullable List<GarbageCollectorMXBean> collectors;
    private long watched;
    private long omissionsReported;
    private boolean busy = true;

    public Watchdog(
            TreeContext context, AdmissionControl admission, WatchSettings settings, Supplier<List<Bound>> bounds) {
        this.context = context;
        this.settings = settings;
        this.stalls = new Stalls(context.background());
        this.sampler = new Sampler(context, settings, bounds);
        this.diagnosis = new Diagnosis(context, admission, settings, sampler, stalls, () -> lastPause, bounds);
        watches.add(new StallWatch(context.roots(), context.scheduler().carriers(), settings, stalls, loading));
        if (context.scheduler().type() != SchedulerType.JDK) {
            // The application's other virtual threads run there.
            watches.add(new StallWatch(context.roots(), new JdkCarriers(), settings, stalls, loading));
        }
        this.thread = Thread.ofPlatform().daemon().name("coppice-watchdog").inheritInheritableThreadLocals(false)
                .start(this::keepWatch);
    }

    private void keepWatch() {
        try {
            ClassPreloader.once();
        } catch (Throwable failure) {
            ErrorSurvival.report(failure);
        }
        while (!closed) {
            try {
                napAndLook();
            } catch (Throwable failure) {
                ErrorSurvival.report(failure);
                ErrorSurvival.awaitMemory();
            }
        }
        watches.forEach(StallWatch::dismissSpares);
    }

    private void napAndLook() {
        long tick = Math.min(MAX_TICK, settings.stallThreshold() / 4);
        long nap = busy ? tick : 2 * tick;
        long gcBefore = gcMillis();
        long before = System.nanoTime();
        Thread.interrupted();
        LockSupport.parkNanos(this, nap);
        long slept = System.nanoTime() - before;
        watched += Math.min(slept, nap + tick);
        if (slept - nap >= settings.stallThreshold()) {
            pauses.incrementAndGet();
            lastPause = new Pause(System.nanoTime(), slept - nap, TimeUnit.MILLISECONDS.toNanos(gcMillis() - gcBefore));
        }
        look();
    }

    private void look() {
        context.timers().startPostponed();
        context.cancellations().startPostponed();
        context.background().startPostponed();
        loading.look(watched);
        busy = false;
        for (StallWatch watch : watches) {
            busy |= watch.check(watched);
        }
        context.scheduler().rescuePollers();
        sampler.sampleIfDue();
        context.roots().unjoinedFailures().logOlderThan(UNJOINED_GRACE);
        context.cancellations().chaser().chaseIfDue();
        if (watched - omissionsReported >= OMISSIONS_PERIOD) {
            omissionsReported = watched;
            context.background().reportOmitted();
            Token.callbacks().reportOmitted();
        }
    }

    private long gcMillis() {
        if (collectors == null) {
            // Collectors whose names end in "Cycles" count work that does not stop the world.
            collectors = ManagementFactory.getGarbageCollectorMXBeans().stream()
                    .filter(collector -> !collector.getName().endsWith("Cycles"))
                    .toList();
        }
        long total = 0;
        for (GarbageCollectorMXBean collector : collectors) {
            total += Math.max(0, collector.getCollectionTime());
        }
        return total;
    }

    public Diagnosis diagnosis() {
        return diagnosis;
    }

    public long pauses() {
        return pauses.get();
    }

    public int spares() {
        return watches.stream().mapToInt(StallWatch::spares).sum();
    }

    public List<RootProfile> profiles() {
        return sampler.history.profiles();
    }

    /** See {@link History#profilesFromThisWindow}. */
    public Supplier<List<RootProfile>> profilesFromThisWindow() {
        return sampler.history.profilesFromThisWindow();
    }

    public double saturation() {
        return sampler.saturation.tightest();
    }

    public GateSnapshot snapshotOf(PermitGate gate) {
        return gate.snapshot(sampler.saturation.at(gate));
    }

    public List<StallSnapshot> recentStalls() {
        return stalls.recent().stream().map(Stalls.Stall::snapshot).toList();
    }

    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
    }

    /** A time in which nothing ran, and how much of it went to garbage collection. */
    record Pause(long endedAt, long nanos, long gcNanos) {}
}
