package dev.coppice.internal;

import static java.util.Objects.requireNonNull;

import dev.coppice.ContextPropagator;
import dev.coppice.SchedulerType;
import dev.coppice.TaskRuntimeBuilder;
import dev.coppice.WhenFull;
import dev.coppice.internal.limit.FairLimit;
import dev.coppice.internal.limit.LimitSettings;
import dev.coppice.internal.limit.Limits;
import dev.coppice.internal.limit.Outcomes;
import dev.coppice.internal.pool.PoolSettings;
import dev.coppice.internal.report.SlowTrees;
import dev.coppice.internal.report.Telemetry;
import dev.coppice.internal.scheduler.Scheduler;
import dev.coppice.internal.thread.BackgroundActions;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.tree.CleanupTimes;
import dev.coppice.internal.tree.TreeContext;
import dev.coppice.internal.util.Nanos;
import dev.coppice.internal.watchdog.WatchSettings;
import dev.coppice.spi.InvalidSettingException;
import dev.coppice.spi.Setting;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@link TaskRuntimeBuilder}, with a few more settings for the Spring integration and the test kit. */
public final class EngineBuilder implements TaskRuntimeBuilder {

    private static final long UNSEEN_WORK = TimeUnit.MILLISECONDS.toNanos(50);

    private final Map<String, Object> values = new HashMap<>(RuntimeSettings.workedOutDefaults());
    private final Map<String, Function<TreeContext, FairLimit>> limits = new TreeMap<>();
    private Predicate<Throwable> overloadSignal = _ -> false;
    @Nullable ContextPropagator propagator;
    @Nullable Timers timers;
    private LongSupplier findingsClock = System::nanoTime;
    private Supplier<@Nullable String> traceId = () -> null;

    /** Sets any of the {@link RuntimeSettings} but a limit's. */
    public <T extends Comparable<T>> EngineBuilder set(Setting<T> setting, T value) {
        values.put(setting.name(), setting.check(value));
        return this;
    }

    private <T extends Comparable<T>> T get(Setting<T> setting) {
        return setting.type().cast(requireNonNull(values.getOrDefault(setting.name(), setting.byDefault())));
    }

    private long nanos(Setting<Duration> setting) {
        return get(setting).toNanos();
    }

    @Override
    public EngineBuilder scheduler(SchedulerType type) {
        return set(RuntimeSettings.SCHEDULER, type);
    }

    @Override
    public EngineBuilder workers(int count) {
        return set(RuntimeSettings.WORKERS, count);
    }

    @Override
    public EngineBuilder stallThreshold(Duration threshold) {
        return set(RuntimeSettings.STALL_THRESHOLD, threshold);
    }

    @Override
    public EngineBuilder maxSpares(int spares) {
        return set(RuntimeSettings.MAX_SPARES, spares);
    }

    @Override
    public EngineBuilder maxLiveTasks(int tasks) {
        return set(RuntimeSettings.MAX_LIVE, tasks);
    }

    @Override
    public EngineBuilder grace(Duration time) {
        return set(RuntimeSettings.GRACE, time);
    }

    @Override
    public EngineBuilder interruptAgainAfter(Duration time) {
        return set(RuntimeSettings.INTERRUPT_AGAIN_AFTER, time);
    }

    @Override
    public EngineBuilder overrun(Duration time) {
        return set(RuntimeSettings.OVERRUN, time);
    }

    @Override
    public EngineBuilder blockingPool(int maxThreads, int queueCapacity, WhenFull whenFull) {
        return set(RuntimeSettings.BLOCKING_THREADS, maxThreads).set(RuntimeSettings.BLOCKING_QUEUE, queueCapacity)
                .set(RuntimeSettings.BLOCKING_WHEN_FULL, whenFull);
    }

    PoolSettings blockingPool() {
        return PoolSettings.blocking(get(RuntimeSettings.BLOCKING_THREADS), get(RuntimeSettings.BLOCKING_QUEUE),
                get(RuntimeSettings.BLOCKING_WHEN_FULL), values.containsKey(RuntimeSettings.BLOCKING_QUEUE.name()));
    }

    @Override
    public EngineBuilder computePool(int threads, int queueCapacity, WhenFull whenFull) {
        return set(RuntimeSettings.COMPUTE_THREADS, threads).set(RuntimeSettings.COMPUTE_QUEUE, queueCapacity)
                .set(RuntimeSettings.COMPUTE_WHEN_FULL, whenFull);
    }

    PoolSettings computePool() {
        return PoolSettings.compute(get(RuntimeSettings.COMPUTE_THREADS), get(RuntimeSettings.COMPUTE_QUEUE),
                get(RuntimeSettings.COMPUTE_WHEN_FULL), values.containsKey(RuntimeSettings.COMPUTE_QUEUE.name()));
    }

    @Override
    public EngineBuilder limit(String name, int permits) {
        return addLimit(name, permits, null, null, false);
    }

    @Override
    public EngineBuilder limit(String name, int permits, int maxWaiters, Duration maxWait) {
        return addLimit(name, permits, maxWaiters, maxWait, false);
    }

    @Override
    public EngineBuilder adaptiveLimit(String name) {
        return addLimit(name, RuntimeSettings.ADAPTIVE_CEILING, null, null, true);
    }

    @Override
    public EngineBuilder adaptiveLimit(String name, int maxPermits, int maxWaiters, Duration maxWait) {
        return addLimit(name, maxPermits, maxWaiters, maxWait, true);
    }

    @Override
    public EngineBuilder overloadSignal(Predicate<Throwable> signal) {
        overloadSignal = overloadSignal.or(signal);
        return this;
    }

    /** Adds a limit. A bound that is null has its default. */
    public EngineBuilder addLimit(
            String name, int permits, @Nullable Integer maxWaiters, @Nullable Duration maxWait, boolean adaptive) {
        LimitSettings settings = Tunables.checkedLimit(name, permits, adaptive, maxWaiters, maxWait);
        String key = Limits.canonical(name);
        if (key.isEmpty() || limits.containsKey(key)) {
            throw new InvalidSettingException(
                    "The limit name '" + name + "' is empty, or used twice.",
                    "Give each limit its own name. Only letters and digits count, in any case.");
        }
        limits.put(key, context -> new FairLimit(context, name, settings, new Outcomes(overloadSignal)));
        return this;
    }

    @Override
    public EngineBuilder contextPropagator(ContextPropagator next) {
        propagator = propagator == null ? requireNonNull(next, "propagator") : propagator.andThen(next);
        return this;
    }

    public EngineBuilder timers(Timers clock) {
        timers = clock;
        return this;
    }

    /** Sets what ages samples and findings: {@link System#nanoTime}, or a clock that is ahead of it. */
    public EngineBuilder findingsClock(LongSupplier clock) {
        findingsClock = clock;
        return this;
    }

    /** Sets where the calling thread's trace id comes from. */
    public EngineBuilder traceId(Supplier<@Nullable String> source) {
        traceId = source;
        return this;
    }

    Scheduler newScheduler() {
        return Scheduler.create(
                get(RuntimeSettings.SCHEDULER), get(RuntimeSettings.WORKERS), get(RuntimeSettings.MAX_SPARES));
    }

    Telemetry newTelemetry(BackgroundActions background) {
        SlowTrees slowTrees = new SlowTrees(nanos(RuntimeSettings.SLOW_THRESHOLD), traceId);
        return Telemetry.create(get(RuntimeSettings.MAX_LIVE), slowTrees, background);
    }

    Limits newLimits(TreeContext context) {
        return new Limits(limits.values().stream().map(limit -> limit.apply(context)).toList());
    }

    CleanupTimes cleanupTimes() {
        long again = nanos(RuntimeSettings.INTERRUPT_AGAIN_AFTER);
        return new CleanupTimes(nanos(RuntimeSettings.GRACE), again == 0 ? Nanos.FOREVER : again,
                nanos(RuntimeSettings.OVERRUN), UNSEEN_WORK);
    }

    WatchSettings watchSettings() {
        return new WatchSettings(nanos(RuntimeSettings.STALL_THRESHOLD), get(RuntimeSettings.MAX_SPARES),
                nanos(RuntimeSettings.FINDING_WINDOW), findingsClock);
    }

    @Override
    public Engine build() {
        return new Engine(this);
    }
}
