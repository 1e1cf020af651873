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
import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.limit.FairLimit;
import dev.coppice.internal.limit.LimitedBatch;
import dev.coppice.internal.overload.AdmissionControl;
import dev.coppice.internal.pool.RootExecutor;
import dev.coppice.internal.pool.ThreadPool;
import dev.coppice.internal.report.Telemetry;
import dev.coppice.internal.scheduler.Scheduler;
import dev.coppice.internal.task.AsyncCall;
import dev.coppice.internal.task.Launcher;
import dev.coppice.internal.task.Race;
import dev.coppice.internal.task.TaskFactory;
import dev.coppice.internal.task.TaskSpec;
import dev.coppice.internal.thread.BackgroundActions;
import dev.coppice.internal.thread.Ticker;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.timer.WheelTimers;
import dev.coppice.internal.tree.Cancellations;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.RootRegistry;
import dev.coppice.internal.tree.ScopeNode;
import dev.coppice.internal.tree.ScopeRoot;
import dev.coppice.internal.tree.TreeContext;
import dev.coppice.internal.util.Hedges;
import dev.coppice.internal.util.Nanos;
import dev.coppice.internal.watchdog.WatchSettings;
import dev.coppice.internal.watchdog.Watchdog;
import dev.coppice.snapshot.RuntimeSnapshot;
import dev.coppice.spi.Extensions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@link TaskRuntime}: it owns the parts and routes each call to one of them. */
public final class Engine implements TaskRuntime {

    final TaskFactory tasks;
    final Bounds bounds;
    final EngineDiagnostics diagnostics;
    final Shutdown shutdown;
    private final TreeContext context;
    private final AdmissionControl admission;
    private final Supervisor supervisor;
    private final Watchdog watchdog;

    Engine(EngineBuilder settings) {
        Scheduler scheduler = settings.newScheduler();
        Timers timers = settings.timers != null ? settings.timers : new WheelTimers(Thread::start);
        ThreadPool blocking = new ThreadPool(settings.blockingPool(), timers, Thread::start);
        ThreadPool compute = new ThreadPool(settings.computePool(), timers, Thread::start);
        BackgroundActions background = new BackgroundActions();
        RootRegistry roots = new RootRegistry(background);
        Telemetry telemetry = settings.newTelemetry(background);
        tasks = new TaskFactory(blocking, compute, settings.propagator);
        context = new TreeContext(scheduler, timers, roots, Cancellations.start(settings.cleanupTimes(), roots),
                telemetry, background, tasks);
        admission = new AdmissionControl(context);
        bounds = new Bounds(blocking, compute, settings.newLimits(context), admission, telemetry.listeners());
        supervisor = new Supervisor(context, tasks);
        shutdown = new Shutdown(context, supervisor, this::stopThreads);
        WatchSettings watch = settings.watchSettings();
        watchdog = new Watchdog(context, admission, watch, bounds::all);
        diagnostics = new EngineDiagnostics(context, bounds, watchdog, watch, shutdown::state);
        diagnostics.addFindings(supervisor::findings);
        diagnostics.recorder.start();
    }

    /** Returns the engine behind {@code runtime}, which may be a decorator of it. */
    public static Engine of(TaskRuntime runtime) {
        return ((EngineExtensions) Extensions.of(runtime)).engine();
    }

    @Override
    public <T extends @Nullable Object, X extends Throwable> T scope(String name, CheckedFunction<Scope, T, X> body)
            throws X {
        return ScopeNode.run(context, name, Nanos.FOREVER, body);
    }

    @Override
    public <T extends @Nullable Object, X extends Throwable> T scope(
            String name, Duration timeout, CheckedFunction<Scope, T, X> body) throws X {
        return ScopeNode.run(context, name, Nanos.of(timeout), body);
    }

    @Override
    public RootScope rootScope(String kind, String name) {
        return new ScopeRoot(context, admission, kind, name);
    }

    @Override
    public TaskSpec root(String name) {
        return tasks.root(context, name);
    }

    @Override
    public FairLimit limit(String name) {
        return bounds.limits.get(name);
    }

    @Override
    public Batch batch(Limit limit) {
        return new LimitedBatch(context, tasks, limit instanceof FairLimit own ? own : limit(limit.name()), 0, false);
    }

    @Override
    public <T extends @Nullable Object> T race(String name, List<? extends Callable<T>> contenders) {
        return Race.run(context, tasks, name, Duration.ZERO, contenders.iterator());
    }

    @Override
    public <T extends @Nullable Object> T hedge(String name, Duration delay, int maxAttempts, Callable<T> call) {
        if (maxAttempts < 1) {
            throw new IllegalArgumentException("The hedge '" + name + "' needs at least 1 attempt.");
        }
        Callable<T> later = Hedges.asLaterAttempt(call);
        return Race.run(context, tasks, name, delay, Stream.iterate(call, _ -> later).limit(maxAttempts).iterator());
    }

    @Override
    public Interval interval(Duration period, Interval.MissedTicks missedTicks, Duration jitter) {
        return new Ticker(context.timers(), period, missedTicks, jitter);
    }

    @Override
    public <T> Channel<T> channel(String name, int capacity, Overflow overflow) {
        return bounds.addChannel(name, capacity, overflow);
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
        return executorOn(TaskFactory.VIRTUAL_THREADS, "executor");
    }

    @Override
    public RootExecutor newBlockingExecutor() {
        return executorOn(bounds.blocking, "blocking-executor");
    }

    @Override
    public RootExecutor newComputeExecutor() {
        return executorOn(bounds.compute, "compute-executor");
    }

    private RootExecutor executorOn(Launcher launcher, String jobName) {
        return new RootExecutor(launcher, () -> root(AsyncCall.nameOr(jobName)));
    }

    @Override
    public RuntimeSnapshot snapshot() {
        return diagnostics.snapshot(true);
    }

    @Override
    public ShutdownReport shutdown(Duration budget) {
        for (Node node = Node.current(); node != null; node = node.parent()) {
            if (context.roots().list().contains(node)) {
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

    /** Tasks that are still alive go on, on the JDK's scheduler. */
    private void stopThreads() {
        diagnostics.recorder.close();
        watchdog.close();
        bounds.blocking.close();
        bounds.compute.close();
        admission.close();
        context.scheduler().close();
        context.timers().close();
        context.cancellations().close();
    }

    /** Returns the gates and the named channels. */
    public List<Bound> bounds() {
        return bounds.all();
    }

    public TreeContext context() {
        return context;
    }

    @Override
    public Extensions extensions() {
        return new EngineExtensions(this);
    }
}
