package dev.coppice.internal.watchdog;

import dev.coppice.internal.scheduler.CarrierStats;
import dev.coppice.internal.scheduler.Carriers;
import dev.coppice.internal.scheduler.MountedThread;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.TreeContext;
import dev.coppice.snapshot.SchedulerSnapshot;
import dev.coppice.snapshot.WorkerSnapshot;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Puts the scheduler's own counters and the watchdog's observations together. */
public final class SchedulerView {

    private static final long NO_THREAD = -1;

    private final TreeContext context;
    private final Watchdog watchdog;

    public SchedulerView(TreeContext context, Watchdog watchdog) {
        this.context = context;
        this.watchdog = watchdog;
    }

    /** To name the tasks that the workers run, the JVM has to stop at a safepoint. */
    public SchedulerSnapshot snapshot(boolean namingTasks) {
        Carriers carriers = context.scheduler().carriers();
        List<CarrierStats> stats = carriers.stats();
        Map<Thread, Long> mounted = new HashMap<>();
        if (namingTasks) {
            MountedThread.on(stats.stream().filter(CarrierStats::isRunning).map(CarrierStats::thread).toList())
                    .forEach((carrier, thread) -> mounted.put(carrier, thread.id()));
        }
        Map<Long, Node> nodes = context.roots().nodesOn(Set.copyOf(mounted.values()));
        List<WorkerSnapshot> workers = stats.stream()
                .map(carrier -> describe(carrier, mounted.getOrDefault(carrier.thread(), NO_THREAD), nodes))
                .toList();
        return new SchedulerSnapshot(
                context.scheduler().type(), context.scheduler().reason(), carriers.parallelism(), watchdog.spares(),
                workers, carriers.injectDepth(), Duration.ofNanos(watchdog.sampler.schedulingDelay()),
                carriers.steals(), context.telemetry().forcedYields().sum(), context.timers().pending(),
                watchdog.stalls.count(), watchdog.pauses());
    }

    private WorkerSnapshot describe(CarrierStats carrier, long threadId, Map<Long, Node> nodes) {
        Node running = nodes.get(threadId);
        boolean stalled = watchdog.stalls.recent().stream().filter(Stalls.Stall::isOngoing)
                .anyMatch(stall -> stall.carrier == carrier.thread() && stall.threadId == threadId);
        WorkerSnapshot.State state = switch (carrier.activity()) {
            case RUNNING -> stalled ? WorkerSnapshot.State.STALLED : WorkerSnapshot.State.RUNNING;
            case SEARCHING -> WorkerSnapshot.State.SEARCHING;
            case PARKED -> WorkerSnapshot.State.PARKED;
        };
        String name = carrier.thread().getName();
        String task = running == null ? null : running.path();
        Double busy = watchdog.sampler.busyRatio(carrier.thread());
        CarrierStats.Counters counters = carrier.counters();
        if (counters == null) {
            return new WorkerSnapshot(name, state, task, busy, carrier.localDepth(), null, null, null, null, null);
        }
        return new WorkerSnapshot(
                name, state, task, busy, carrier.localDepth(), counters.runs(),
                Duration.ofNanos(counters.meanRunNanos()), counters.steals(), counters.overflows(), counters.parks());
    }
}
