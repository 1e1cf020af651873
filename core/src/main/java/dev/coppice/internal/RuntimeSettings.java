package dev.coppice.internal;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import dev.coppice.SchedulerType;
import dev.coppice.WhenFull;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.spi.Setting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The defaults and ranges of the runtime's settings. The starter's {@code CoppiceProperties} describes them. */
public final class RuntimeSettings {

    /** The most permits that an adaptive limit takes, unless it is told otherwise. */
    public static final int ADAPTIVE_CEILING = 1000;

    private static final List<Setting<?>> ALL = new ArrayList<>();
    private static final int MILLION = 1_000_000;
    private static final Duration HOUR = ofHours(1);

    public static final Setting<SchedulerType> SCHEDULER =
            choice("coppice.scheduler.type", SchedulerType.class, SchedulerType.AUTO);
    public static final Setting<Integer> WORKERS = number("coppice.scheduler.workers", null, 1, 1024);
    public static final Setting<Duration> STALL_THRESHOLD =
            duration("coppice.scheduler.stall-threshold", ofMillis(100), ofMillis(10), HOUR);
    public static final Setting<Integer> MAX_SPARES = number("coppice.scheduler.max-spares", 16, 0, 256);

    public static final Setting<Integer> MAX_LIVE = number("coppice.tasks.max-live", null, 1, 100 * MILLION);
    public static final Setting<Duration> GRACE = duration("coppice.tasks.grace", ofMillis(500), Duration.ZERO, HOUR);
    public static final Setting<Duration> INTERRUPT_AGAIN_AFTER =
            duration("coppice.tasks.interrupt-again-after", ofSeconds(5), Duration.ZERO, HOUR);

    public static final Setting<Duration> OVERRUN =
            duration("coppice.tasks.overrun", ofSeconds(30), Duration.ZERO, HOUR);
    public static final Setting<Integer> BLOCKING_THREADS = number("coppice.blocking.max-threads", 64, 1, 10_000);
    public static final Setting<Integer> BLOCKING_QUEUE = number("coppice.blocking.queue-capacity", 1000, 0, MILLION);
    public static final Setting<WhenFull> BLOCKING_WHEN_FULL =
            choice("coppice.blocking.when-full", WhenFull.class, WhenFull.REFUSE);

    public static final Setting<Integer> COMPUTE_THREADS = number("coppice.compute.threads", null, 1, 10_000);
    public static final Setting<Integer> COMPUTE_QUEUE = number("coppice.compute.queue-capacity", 1000, 0, MILLION);
    public static final Setting<WhenFull> COMPUTE_WHEN_FULL =
            choice("coppice.compute.when-full", WhenFull.class, WhenFull.REFUSE);

    public static final Setting<Integer> LIMIT_PERMITS =
            number("coppice.limits.*.permits", null, 1, PermitGate.MAX_PERMITS);
    public static final Setting<Boolean> LIMIT_ADAPTIVE = choice("coppice.limits.*.adaptive", Boolean.class, false);
    public static final Setting<Integer> LIMIT_MAX_WAITERS = number("coppice.limits.*.max-waiters", 1000, 0, MILLION);
    public static final Setting<Duration> LIMIT_MAX_WAIT =
            duration("coppice.limits.*.max-wait", ofSeconds(5), Duration.ZERO, HOUR);

    public static final Setting<Duration> FINDING_WINDOW =
            duration("coppice.diagnostics.finding-window", ofSeconds(10), ofMillis(500), HOUR);
    public static final Setting<Duration> SLOW_THRESHOLD =
            duration("coppice.diagnostics.slow-threshold", ofSeconds(1), ofMillis(1), HOUR);

    /** A parked {@code @Async} call takes up to 5 KB, mostly for its stack. Such calls may fill half of the heap. */
    private static final int HEAP_PER_TASK = 10_000;

    private RuntimeSettings() {}

    private static Setting<Integer> number(String name, @Nullable Integer byDefault, int min, int max) {
        return declare(Setting.between(name, Integer.class, byDefault, min, max));
    }

    private static Setting<Duration> duration(String name, Duration byDefault, Duration min, Duration max) {
        return declare(Setting.between(name, Duration.class, byDefault, min, max));
    }

    private static <T extends Comparable<T>> Setting<T> choice(String name, Class<T> type, T byDefault) {
        return declare(Setting.of(name, type, byDefault));
    }

    private static <T extends Comparable<T>> Setting<T> declare(Setting<T> setting) {
        ALL.add(setting);
        return setting;
    }

    public static List<Setting<?>> all() {
        return List.copyOf(ALL);
    }

    /** The defaults that depend on the machine, by property. */
    static Map<String, Object> workedOutDefaults() {
        Runtime jvm = Runtime.getRuntime();
        return Map.of(
                WORKERS.name(), Math.clamp(jvm.availableProcessors(), 2, 1024),
                COMPUTE_THREADS.name(), jvm.availableProcessors(),
                MAX_LIVE.name(), (int) Math.min(50_000, jvm.maxMemory() / HEAP_PER_TASK));
    }
}
