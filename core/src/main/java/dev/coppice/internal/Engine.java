package dev.coppice.internal;

import dev.coppice.Batch;
import dev.coppice.CancellationToken;
import dev.coppice.CheckedConsumer;
import dev.coppice.CheckedFunction;
import dev.coppice.Interval;
import dev.coppice.Limit;
import dev.coppice.RestartPolicy;
import dev.coppice.RootScope;
import dev.coppice.Scope;
import dev.coppice.ShutdownReport;
import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.channel.Channel;
import dev.coppice.channel.Overflow;
import dev.coppice.internal.channel.BoundedChannel;
import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.limit.FairLimit;
import dev.coppice.internal.limit.LimitedBatch;
import dev.coppice.internal.limit.Limits;
import dev.coppice.internal.pool.RootExecutor;
import dev.coppice.internal.pool.ThreadPool;
import dev.coppice.internal.report.SlowTrees;
import dev.coppice.internal.scheduler.Scheduler;
import dev.coppice.internal.thread.Ticker;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.timer.WheelTimers;
import dev.coppice.internal.tree.CleanupTimes;
import dev.coppice.internal.tree.Forest;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.Race;
import dev.coppice.internal.tree.RootHandle;
import dev.coppice.internal.tree.ScopeNode;
import dev.coppice.internal.tree.TaskSpec;
import dev.coppice.internal.util.Nanos;
import dev.coppice.internal.watchdog.Diagnosis;
import dev.coppice.internal.watchdog.SchedulerView;
import dev.coppice.internal.watchdog.WatchSettings;
import dev.coppice.internal.watchdog.Watchdog;
import dev.coppice.snapshot.ChannelSnapshot;
import dev.coppice.snapshot.LimitSnapshot;
import dev.coppice.snapshot.RootProfile;
import dev.coppice.snapshot.RuntimeSnapshot;
import dev.coppice.snapshot.Summary;
import dev.coppice.spi.Extensions;
import dev.coppice.spi.Tunable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@link TaskRuntime}: it owns the parts and routes each call to one of them. */
public final class Engine implements TaskRuntime {

    final WatchSettings watch;
    private final Forest forest;
    private final ThreadPool blocking;
    private final ThreadPool compute;
    private final Limits limits;
    private final Map<String, BoundedChannel<?>> channels = new ConcurrentHashMap<>();
    private final EngineExtensions extensions = new EngineExtensions(this);
    private final Supervisor supervisor;
    private final Watchdog watchdog;
    private final Diagnosis diagnosis;
    private final SchedulerView schedulerView;
    private final Shutdown shutdown;

    Engine(EngineBuilder settings) {
        int maxSpares = settings.get(RuntimeSettings.MAX_SPARES);
        Scheduler scheduler = Scheduler.create(settings.get(RuntimeSettings.SCHEDULER),
                settings.get(RuntimeSettings.WORKERS), maxSpares, !settings.tasksOnly && settings.timers == null);
        Timers timers = settings.timers != null ? settings.timers : new WheelTimers(Thread::start);
        blocking = new ThreadPool(settings.blockingPool(), timers, Thread::start);
        compute = new ThreadPool(settings.computePool(), timers, Thread::start);
        long again = settings.nanos(RuntimeSettings.INTERRUPT_AGAIN_AFTER);
        forest = new Forest(
                scheduler,
                timers,
                settings.get(RuntimeSettings.MAX_LIVE),
                new SlowTrees(settings.nanos(RuntimeSettings.SLOW_THRESHOLD), settings.traceId),
                new CleanupTimes(settings.nanos(RuntimeSettings.GRACE), again == 0 ? Nanos.FOREVER : again,
                        settings.nanos(RuntimeSettings.OVERRUN), settings.unseenWork.toNanos()),
                blocking,
                compute,
                settings.propagator);
        limits = new Limits(settings.limits.values().stream().map(limit -> limit.apply(forest)).toList());
        supervisor = new Supervisor(forest);
        watch = new WatchSettings(settings.nanos(RuntimeSettings.STALL_THRESHOLD), maxSpares,
                settings.nanos(RuntimeSettings.FINDING_WINDOW), settings.findingsClock);
        watchdog = new Watchdog(forest, watch, this::bounds);
        diagnosis = watchdog.diagnosis();
        schedulerView = new SchedulerView(forest, watchdog);
        shutdown = new Shutdown(forest, supervisor, this::stopThreads);
    }

    /** Gets at the internals of a runtime that {@link TaskRuntime#builder} built. */
    public static Engine of(TaskRuntime runtime) {
        if (runtime instanceof Engine engine) {
            return engine;
        }
        throw new IllegalArgumentException(
                "Coppice needs a TaskRuntime from TaskRuntime.builder(), not a " + runtime.getClass().getName() + ".");
    }

    @Override
    public <T extends @Nullable Object, X extends Throwable> T scope(String name, CheckedFunction<Scope, T, X> body)
            throws X {
        return ScopeNode.run(forest, name, Nanos.FOREVER, body);
    }

    @Override
    public <T extends @Nullable Object, X extends Throwable> T scope(
            String name, Duration timeout, CheckedFunction<Scope, T, X> body) throws X {
        return ScopeNode.run(forest, name, Nanos.of(timeout), body);
    }

    @Override
    public RootScope rootScope(String kind, String name) {
        return new RootHandle(forest, kind, name);
    }

    @Override
    public TaskSpec root(String name) {
        return new TaskSpec(forest, null, name);
    }

    @Override
    public FairLimit limit(String name) {
        return limits.get(name);
    }

    @Override
    public Batch batch(Limit limit) {
        return new LimitedBatch(forest, (FairLimit) limit, 0, false);
    }

    @Override
    public <T extends @Nullable Object> T race(String name, List<? extends Callable<T>> contenders) {
        return Race.run(forest, name, Duration.ZERO, contenders);
    }

    @Override
    public <T extends @Nullable Object> T hedge(String name, Duration delay, int maxAttempts, Callable<T> call) {
        if (maxAttempts < 1) {
            throw new IllegalArgumentException("The hedge '" + name + "' needs at least 1 attempt.");
        }
        return Race.run(forest, name, delay, Collections.nCopies(maxAttempts, call));
    }

    @Override
    public Interval interval(Duration period, Interval.MissedTicks missedTicks, Duration jitter) {
        return new Ticker(forest.timers, period, missedTicks, jitter);
    }

    @Override
    public <T> Channel<T> channel(String name, int capacity, Overflow overflow) {
        BoundedChannel<T> channel = new BoundedChannel<>(name, capacity, overflow, self -> channels.remove(name, self));
        if (channels.merge(name, channel, (old, _) -> old.hasEnded() ? channel : old) != channel) {
            throw new IllegalArgumentException("There already is a channel named '" + name + "'. Close it first.");
        }
        forest.listeners.tell(listener -> listener.channelAdded(name));
        return channel;
    }

    @Override
    public Task<@Nullable Void> supervise(
            String name, RestartPolicy policy, CheckedConsumer<CancellationToken, ? extends Exception> loop) {
        return supervisor.start(name, policy, loop);
    }

    @Override
    public CancellationToken shutdownToken() {
        return shutdown.token();
    }

    @Override
    public RootExecutor newExecutor() {
        return new RootExecutor(forest, forest.virtualThreads, () -> JobName.currentOr("executor"));
    }

    @Override
    public RootExecutor newBlockingExecutor() {
        return new RootExecutor(forest, blocking, () -> JobName.currentOr("blocking-executor"));
    }

    @Override
    public RootExecutor newComputeExecutor() {
        return new RootExecutor(forest, compute, () -> JobName.currentOr("compute-executor"));
    }

    Summary summary() {
        return summary(watchdog.profiles());
    }

    private Summary summary(List<RootProfile> profiles) {
        return new Summary(shutdown.state(), schedulerView.saturation(),
                Stream.of(diagnosis.findings(profiles), extensions.findings(), supervisor.findings())
                        .flatMap(Collection::stream).toList());
    }

    @Override
    public RuntimeSnapshot snapshot() {
        return snapshot(true);
    }

    RuntimeSnapshot snapshot(boolean namingTasks) {
        Map<String, LimitSnapshot> limitsByName = new TreeMap<>();
        limits.all().forEach(limit -> limitsByName.put(limit.name(), limit.snapshot()));
        Map<String, ChannelSnapshot> channelsByName = new TreeMap<>();
        channels.forEach((name, channel) -> channelsByName.put(name, channel.snapshot()));
        List<RootProfile> profiles = watchdog.profiles();
        Summary summary = summary(profiles);
        return new RuntimeSnapshot(
                summary.state(),
                summary.findings(),
                summary.saturation(),
                schedulerView.snapshot(namingTasks),
                forest.counts(),
                blocking.snapshot(),
                compute.snapshot(),
                Collections.unmodifiableMap(limitsByName),
                Collections.unmodifiableMap(channelsByName),
                watchdog.recentStalls(),
                gates().stream().map(PermitGate::snapshot).toList(),
                forest.rootCounters.snapshot(),
                profiles);
    }

    @Override
    public ShutdownReport shutdown(Duration budget) {
        for (Node node = Node.current(); node != null; node = node.parent()) {
            if (node.forest() == forest && forest.roots().contains(node)) {
                throw new IllegalStateException(node.path() + " cannot shut down its own runtime: it would wait for "
                        + "itself. Call shutdown from a thread outside the runtime's trees.");
            }
        }
        long nanos = Nanos.of(budget);
        shutdown.begin(nanos, nanos / 5, 0);
        return shutdown.finish();
    }

    @Override
    public void close() {
        shutdown(Duration.ofSeconds(25));
    }

    private void stopThreads() {
        watchdog.close();
        blocking.close();
        compute.close();
        forest.close();
    }

    /** The gates of the pools, the limits and the integrations. */
    List<PermitGate> gates() {
        List<PermitGate> all = new ArrayList<>(List.of(blocking.gate(), compute.gate()));
        limits.all().forEach(limit -> all.add(limit.gate()));
        all.addAll(extensions.gates());
        all.addAll(forest.admission.gates());
        return all;
    }

    /** The gates and the named channels. */
    public List<Bound> bounds() {
        List<Bound> all = new ArrayList<>(gates());
        all.addAll(channels.values());
        return all;
    }

    List<Tunable> tunables() {
        return Stream.concat(limits.all().stream().map(Tunables::of), Stream.of(
                Tunables.of(blocking, RuntimeSettings.BLOCKING_THREADS, RuntimeSettings.BLOCKING_QUEUE,
                        RuntimeSettings.BLOCKING_WHEN_FULL),
                Tunables.of(compute, RuntimeSettings.COMPUTE_THREADS, RuntimeSettings.COMPUTE_QUEUE,
                        RuntimeSettings.COMPUTE_WHEN_FULL),
                Tunables.of(forest.counters))).toList();
    }

    Set<String> channelNames() {
        return channels.keySet();
    }

    public Forest forest() {
        return forest;
    }

    public Extensions extensions() {
        return extensions;
    }

    Shutdown shutdownSequence() {
        return shutdown;
    }
}
