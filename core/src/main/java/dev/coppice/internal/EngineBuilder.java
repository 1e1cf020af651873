package dev.coppice.internal;

import static dev.coppice.internal.InvalidSettingException.checkRange;
import static java.util.Objects.requireNonNull;

import dev.coppice.ContextPropagator;
import dev.coppice.SchedulerType;
import dev.coppice.TaskRuntimeBuilder;
import dev.coppice.WhenFull;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.limit.FairLimit;
import dev.coppice.internal.limit.Limits;
import dev.coppice.internal.pool.PoolSettings;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.tree.Forest;
import dev.coppice.internal.util.Nanos;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@link TaskRuntimeBuilder}, with a few more settings for the Spring integration and the test kit. */
public final class EngineBuilder implements TaskRuntimeBuilder {

    private static final int MILLION = 1_000_000;
    /** A parked {@code @Async} call takes up to 5 KB, mostly for its stack. Such calls may fill half of the heap. */
    private static final int HEAP_PER_TASK = 10_000;
    private static final Duration HOUR = Duration.ofHours(1);
    private static final int PROCESSORS = Runtime.getRuntime().availableProcessors();

    SchedulerType type = SchedulerType.AUTO;
    int workers = Math.clamp(PROCESSORS, 2, 1024);
    long stallThreshold = TimeUnit.MILLISECONDS.toNanos(100);
    int maxSpares = 16;
    int maxLive = (int) Math.min(50_000, Runtime.getRuntime().maxMemory() / HEAP_PER_TASK);
    long grace = TimeUnit.MILLISECONDS.toNanos(500);
    long interruptAgainAfter = TimeUnit.SECONDS.toNanos(5);
    PoolSettings blocking = PoolSettings.blocking(64, 1000, WhenFull.REFUSE);
    PoolSettings compute = PoolSettings.compute(PROCESSORS, 1000, WhenFull.REFUSE);
    final Map<String, Function<Forest, FairLimit>> limits = new TreeMap<>();
    @Nullable ContextPropagator propagator;
    @Nullable Timers timers;
    long findingWindow = TimeUnit.SECONDS.toNanos(10);
    long slowThreshold = TimeUnit.SECONDS.toNanos(1);
    Supplier<@Nullable String> traceId = () -> null;

    @Override
    public EngineBuilder scheduler(SchedulerType newType) {
        type = requireNonNull(newType, "type");
        return this;
    }

    @Override
    public EngineBuilder workers(int count) {
        workers = checkRange("coppice.scheduler.workers", count, 1, 1024);
        return this;
    }

    @Override
    public EngineBuilder stallThreshold(Duration threshold) {
        stallThreshold = checkRange("coppice.scheduler.stall-threshold", threshold, Duration.ofMillis(10), HOUR);
        return this;
    }

    @Override
    public EngineBuilder maxSpares(int spares) {
        maxSpares = checkRange("coppice.scheduler.max-spares", spares, 0, 256);
        return this;
    }

    @Override
    public EngineBuilder maxLiveTasks(int tasks) {
        maxLive = checkRange("coppice.tasks.max-live", tasks, 1, 100 * MILLION);
        return this;
    }

    @Override
    public EngineBuilder grace(Duration time) {
        grace = checkRange("coppice.tasks.grace", time, Duration.ZERO, HOUR);
        return this;
    }

    @Override
    public EngineBuilder interruptAgainAfter(Duration time) {
        long nanos = checkRange("coppice.tasks.interrupt-again-after", time, Duration.ZERO, HOUR);
        interruptAgainAfter = nanos == 0 ? Nanos.FOREVER : nanos;
        return this;
    }

    @Override
    public EngineBuilder blockingPool(int maxThreads, int queueCapacity, WhenFull whenFull) {
        blocking = checked(PoolSettings.blocking(maxThreads, queueCapacity, whenFull));
        return this;
    }

    @Override
    public EngineBuilder computePool(int threads, int queueCapacity, WhenFull whenFull) {
        compute = checked(PoolSettings.compute(threads, queueCapacity, whenFull));
        return this;
    }

    private static PoolSettings checked(PoolSettings pool) {
        checkRange(pool.property(pool.threadsProperty()), pool.threads(), 1, 10_000);
        checkRange(pool.property("queue-capacity"), pool.queueCapacity(), 0, MILLION);
        requireNonNull(pool.whenFull(), "whenFull");
        return pool;
    }

    @Override
    public EngineBuilder limit(String name, int permits) {
        return limit(name, permits, 1000, Duration.ofSeconds(5));
    }

    @Override
    public EngineBuilder limit(String name, int permits, int maxWaiters, Duration maxWait) {
        String prefix = "coppice.limits." + name;
        checkRange(prefix + ".permits", permits, 1, PermitGate.MAX_PERMITS);
        checkRange(prefix + ".max-waiters", maxWaiters, 0, MILLION);
        long nanos = checkRange(prefix + ".max-wait", maxWait, Duration.ZERO, HOUR);
        String key = Limits.canonical(name);
        if (key.isEmpty() || limits.containsKey(key)) {
            throw new InvalidSettingException(
                    "The limit name '" + name + "' is empty, or used twice.",
                    "Give each limit its own name. Only letters and digits count, in any case.");
        }
        limits.put(key, forest -> new FairLimit(forest, name, permits, maxWaiters, nanos));
        return this;
    }

    @Override
    public EngineBuilder contextPropagator(ContextPropagator newPropagator) {
        requireNonNull(newPropagator, "propagator");
        propagator = propagator == null ? newPropagator : new Propagators(propagator, newPropagator);
        return this;
    }

    public EngineBuilder timers(Timers clock) {
        timers = clock;
        return this;
    }

    public EngineBuilder findingWindow(Duration window) {
        findingWindow = checkRange("coppice.diagnostics.finding-window", window, Duration.ofMillis(500), HOUR);
        return this;
    }

    public EngineBuilder slowThreshold(Duration threshold) {
        slowThreshold = checkRange("coppice.diagnostics.slow-threshold", threshold, Duration.ofMillis(1), HOUR);
        return this;
    }

    /** Sets where the calling thread's trace id comes from. */
    public EngineBuilder traceId(Supplier<@Nullable String> source) {
        traceId = source;
        return this;
    }

    @Override
    public Engine build() {
        return new Engine(this);
    }
}
