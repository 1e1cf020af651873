package dev.coppice.autoconfigure.metrics;

import dev.coppice.SchedulerType;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.retry.Downstreams;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.PoolSnapshot;
import dev.coppice.snapshot.RuntimeSnapshot;
import dev.coppice.snapshot.SchedulerSnapshot;
import dev.coppice.snapshot.TaskCounts;
import dev.coppice.snapshot.WorkerSnapshot;
import dev.coppice.spi.Extensions;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Says which meters a runtime has from its start. They read a snapshot, which one scrape shares. */
final class RuntimeMeters implements MeterBinder {

    private static final long FRESH_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Extensions extensions;
    private final Downstreams downstreams;
    private final int maxNames;
    private final Supplier<RuntimeSnapshot> snapshots = this::snapshot;
    private @Nullable RuntimeSnapshot latest;
    private long takenAt;

    RuntimeMeters(TaskRuntime runtime, Downstreams downstreams, int maxNames) {
        this.extensions = Extensions.of(runtime);
        this.downstreams = downstreams;
        this.maxNames = maxNames;
    }

    private synchronized RuntimeSnapshot snapshot() {
        if (latest == null || System.nanoTime() - takenAt > FRESH_NANOS) {
            latest = extensions.diagnostics().figures();
            takenAt = System.nanoTime();
        }
        return latest;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        Meters<RuntimeSnapshot> all = new Meters<>(registry, snapshots, snapshot -> snapshot, "coppice", Tags.empty());
        all.gauge("saturation", "Demand over capacity at the tightest bound", RuntimeSnapshot::saturation);
        for (Finding.Type type : Finding.Type.values()) {
            all.tagged("type", type.name().toLowerCase(Locale.ROOT)).gauge("findings", "Current findings",
                    snapshot -> snapshot.findings().stream().filter(finding -> finding.type() == type).count());
        }
        tasks(all.part("tasks", RuntimeSnapshot::tasks));
        scheduler(all.part("scheduler", RuntimeSnapshot::scheduler));
        for (int index = 0; index < extensions.scheduler().workers(); index++) {
            int seat = index;
            worker(all.part("worker", snapshot -> snapshot.scheduler().workers().stream().skip(seat).findFirst()
                    .orElse(null)).tagged("worker", Integer.toString(seat)));
        }
        pool(all.part("pool", RuntimeSnapshot::blocking).tagged("pool", "blocking"));
        pool(all.part("pool", RuntimeSnapshot::compute).tagged("pool", "compute"));
        extensions.addListener(new CutAfterEffectCounters(registry));
        extensions.addListener(new NamedMeters(all, new NameCap(maxNames)));
        extensions.addListener(new ProfileMeters(all, maxNames));
        extensions.addListener(new TaskTimers(registry, new NameCap(maxNames)));
        if (downstreams.mayBeOn()) {
            downstreams.addListener(new RetryCounters(registry, new NameCap(maxNames)));
        }
    }

    private static void tasks(Meters<TaskCounts> tasks) {
        String ended = "Tasks that have ended";
        tasks.gauge("live", "Tasks that have not ended", TaskCounts::live)
                .gauge("max", "The bound on live tasks", TaskCounts::maxLive)
                .gauge("abandoned", "Live tasks that were cancelled and left behind", TaskCounts::abandoned)
                .counter("refused", "Tasks refused by the bound on live tasks", TaskCounts::refused)
                .counter("unjoined.failures", "Failures that nobody joined", TaskCounts::unjoinedFailures);
        tasks.tagged("outcome", "succeeded").counter("ended", ended, TaskCounts::succeeded);
        tasks.tagged("outcome", "failed").counter("ended", ended, TaskCounts::failed);
        tasks.tagged("outcome", "cancelled").counter("ended", ended, TaskCounts::cancelled);
    }

    private static void scheduler(Meters<SchedulerSnapshot> scheduler) {
        scheduler.gauge("workers", "Workers, without spares", SchedulerSnapshot::parallelism)
                .gauge("spares", "Workers that stand in for stalled ones", SchedulerSnapshot::spares)
                .gauge("inject.depth", "Runs in the shared queue", SchedulerSnapshot::injectDepth)
                .gauge("timers", "Pending deadlines and sleeps", SchedulerSnapshot::timers)
                .time("delay", "How long the last probe waited for a worker", SchedulerSnapshot::schedulingDelay)
                .counter("steals", "Runs that workers took from each other", SchedulerSnapshot::steals)
                .counter("forced.yields", "Yields at the end of a cooperative budget", SchedulerSnapshot::forcedYields)
                .counter("stalls", "Runs that held a worker past the threshold", SchedulerSnapshot::stalls)
                .counter("pauses", "Pauses of the whole process", SchedulerSnapshot::pauses);
    }

    private void worker(Meters<WorkerSnapshot> worker) {
        worker.gauge("busy.ratio", "The part of its time that a worker runs tasks", WorkerSnapshot::busyRatio)
                .gauge("local.depth", "Runs in a worker's own queue", WorkerSnapshot::localDepth);
        if (extensions.scheduler().type() == SchedulerType.COPPICE) {
            worker.time("run.mean", "The moving average of a worker's runs", WorkerSnapshot::meanRunTime)
                    .counter("runs", "Runs of a worker", WorkerSnapshot::runs)
                    .counter("steals", "Runs that a worker took from others", WorkerSnapshot::steals)
                    .counter("overflows", "Times that a worker's queue was full", WorkerSnapshot::overflows)
                    .counter("parks", "Times that a worker went to sleep", WorkerSnapshot::parks);
        }
    }

    private static void pool(Meters<PoolSnapshot> pool) {
        pool.gauge("threads", "Threads of a pool", PoolSnapshot::threads)
                .gauge("threads.max", "Threads that a pool may have", PoolSnapshot::maxThreads)
                .gauge("active", "Threads that are running a job", PoolSnapshot::active)
                .gauge("queued", "Jobs that wait for a thread", PoolSnapshot::queued)
                .gauge("queue.capacity", "Jobs that may wait", PoolSnapshot::queueCapacity)
                .counter("refused", "Jobs that a pool turned away", PoolSnapshot::refused)
                .timer("wait", "Waits for a thread", PoolSnapshot::completed, PoolSnapshot::totalWait)
                .timer("run", "Jobs' time on a thread", PoolSnapshot::completed, PoolSnapshot::totalRun);
    }
}
