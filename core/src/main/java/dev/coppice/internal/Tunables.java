package dev.coppice.internal;

import static dev.coppice.internal.RuntimeSettings.LIMIT_ADAPTIVE;
import static dev.coppice.internal.RuntimeSettings.LIMIT_MAX_WAIT;
import static dev.coppice.internal.RuntimeSettings.LIMIT_MAX_WAITERS;
import static dev.coppice.internal.RuntimeSettings.LIMIT_PERMITS;
import static dev.coppice.internal.RuntimeSettings.MAX_LIVE;
import static java.util.Objects.requireNonNull;

import dev.coppice.WhenFull;
import dev.coppice.internal.limit.FairLimit;
import dev.coppice.internal.limit.LimitSettings;
import dev.coppice.internal.pool.PoolSettings;
import dev.coppice.internal.pool.ThreadPool;
import dev.coppice.internal.report.TaskCounters;
import dev.coppice.spi.InvalidSettingException;
import dev.coppice.spi.Setting;
import dev.coppice.spi.Tunable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The runtime's own {@link Tunable}s. */
final class Tunables {

    private Tunables() {}

    /** A bound that is null has its default. */
    static LimitSettings checkedLimit(
            String name, int permits, boolean adaptive, @Nullable Integer waiters, @Nullable Duration wait) {
        int maxWaiters = waiters == null ? requireNonNull(LIMIT_MAX_WAITERS.byDefault()) : waiters;
        Duration maxWait = wait == null ? requireNonNull(LIMIT_MAX_WAIT.byDefault()) : wait;
        LIMIT_PERMITS.forEntry(name).check(permits);
        LIMIT_MAX_WAITERS.forEntry(name).check(maxWaiters);
        long nanos = LIMIT_MAX_WAIT.forEntry(name).check(maxWait).toNanos();
        if (adaptive && (maxWaiters == 0 || nanos == 0)) {
            String setting = "coppice.limits." + name + (nanos == 0 ? ".max-wait" : ".max-waiters");
            throw new InvalidSettingException(
                    setting + " is 0, but an adaptive limit learns from its waiters that it needs more permits.",
                    "Remove " + setting + ", or give the limit fixed permits.");
        }
        return new LimitSettings(permits, adaptive, maxWaiters, nanos, waiters != null, wait != null);
    }

    static Stream<Tunable> of(Bounds bounds, TaskCounters tasks) {
        return Stream.concat(bounds.limits.all().stream().map(Tunables::of), Stream.of(
                of(bounds.blocking, RuntimeSettings.BLOCKING_THREADS, RuntimeSettings.BLOCKING_QUEUE,
                        RuntimeSettings.BLOCKING_WHEN_FULL),
                of(bounds.compute, RuntimeSettings.COMPUTE_THREADS, RuntimeSettings.COMPUTE_QUEUE,
                        RuntimeSettings.COMPUTE_WHEN_FULL),
                of(tasks)));
    }

    private static Tunable of(FairLimit limit) {
        String name = limit.name();
        LimitSettings first = limit.settings();
        return new Tunable(
                List.of(LIMIT_PERMITS.forEntry(name), LIMIT_ADAPTIVE.forEntry(name), LIMIT_MAX_WAITERS.forEntry(name),
                        LIMIT_MAX_WAIT.forEntry(name)),
                () -> {
                    LimitSettings now = limit.settings();
                    return Map.of(LIMIT_PERMITS.key(), now.permits(), LIMIT_ADAPTIVE.key(), now.adaptive(),
                            LIMIT_MAX_WAITERS.key(), now.maxWaiters(),
                            LIMIT_MAX_WAIT.key(), Duration.ofNanos(now.maxWait()));
                },
                values -> limit.configure(checkedLimit(name, LIMIT_PERMITS.in(values), LIMIT_ADAPTIVE.in(values),
                        ifSet(LIMIT_MAX_WAITERS, values, first.maxWaitersSet()),
                        ifSet(LIMIT_MAX_WAIT, values, first.maxWaitSet()))));
    }

    private static <T extends Comparable<T>> @Nullable T ifSet(
            Setting<T> setting, Map<String, Object> values, boolean atStartUp) {
        T value = setting.in(values);
        return atStartUp || !value.equals(setting.byDefault()) ? value : null;
    }

    private static Tunable of(
            ThreadPool pool, Setting<Integer> threads, Setting<Integer> queue, Setting<WhenFull> whenFull) {
        return new Tunable(
                List.of(threads, queue, whenFull),
                () -> {
                    PoolSettings now = pool.settings();
                    return Map.of(threads.key(), now.threads(), queue.key(), now.queueCapacity(),
                            whenFull.key(), now.whenFull());
                },
                values -> pool.configure(threads.in(values), queue.in(values), whenFull.in(values)));
    }

    private static Tunable of(TaskCounters tasks) {
        return new Tunable(List.of(MAX_LIVE), () -> Map.of(MAX_LIVE.key(), tasks.maxLive()),
                values -> tasks.setMaxLive(MAX_LIVE.in(values)));
    }
}
