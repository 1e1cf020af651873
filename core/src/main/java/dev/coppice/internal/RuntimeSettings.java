package dev.coppice.internal;

import static dev.coppice.spi.Setting.duration;
import static dev.coppice.spi.Setting.number;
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

/** Declares the runtime's settings. The builder and the starter both take their defaults and ranges from here. */
public final class RuntimeSettings {

    /** The most permits that an adaptive limit takes, unless it is told otherwise. */
    public static final int ADAPTIVE_CEILING = 1000;

    private static final List<Setting<?>> ALL = new ArrayList<>();
    private static final int MILLION = 1_000_000;
    private static final Duration HOUR = ofHours(1);
    private static final String QUEUE = "Jobs that may wait for a thread.";
    private static final String WHEN_FULL = "Whether a job that finds the queue full is refused, or waits within its "
            + "deadline.";

    static final Setting<SchedulerType> SCHEDULER = declare(Setting.of(
            "coppice.scheduler.type", SchedulerType.class, SchedulerType.AUTO,
            "The scheduler. With auto it is coppice where java.lang is open, and otherwise jdk. Set to coppice, it "
                    + "also carries the JDK's socket pollers, and requests on virtual threads."));
    static final Setting<Integer> WORKERS = declare(number(
            "coppice.scheduler.workers", null, 1, 1024,
            "Workers of the coppice scheduler. By default one for each processor, and at least 2."));
    static final Setting<Duration> STALL_THRESHOLD = declare(duration(
            "coppice.scheduler.stall-threshold", ofMillis(100), ofMillis(10), HOUR,
            "How long one run may hold a worker before it is a stall."));
    static final Setting<Integer> MAX_SPARES = declare(number(
            "coppice.scheduler.max-spares", 16, 0, 256,
            "Workers that may stand in for stalled ones."));

    static final Setting<Integer> MAX_LIVE = declare(number(
            "coppice.tasks.max-live", null, 1, 100 * MILLION,
            "Tasks that may be live; roots are refused at 90% of it. By default 50,000, or one for each 10 KB of a "
                    + "heap under 500 MB."));
    static final Setting<Duration> GRACE = declare(duration(
            "coppice.tasks.grace", ofMillis(500), Duration.ZERO, HOUR,
            "How long cancelled code may clean up, from when it notices."));
    static final Setting<Duration> INTERRUPT_AGAIN_AFTER = declare(duration(
            "coppice.tasks.interrupt-again-after", ofSeconds(5), Duration.ZERO, HOUR,
            "How long cancelled code may go on before it is interrupted again. With 0 it never is."));

    static final Setting<Duration> OVERRUN = declare(duration(
            "coppice.tasks.overrun", ofSeconds(30), Duration.ZERO, HOUR,
            "How long work that is unsafe to cut may go on after its cancellation or deadline. Then it is cut."));
    static final Setting<Integer> BLOCKING_THREADS = declare(number(
            "coppice.blocking.max-threads", 64, 1, 10_000,
            "Threads that the blocking pool grows to before it queues."));
    static final Setting<Integer> BLOCKING_QUEUE = declare(number(
            "coppice.blocking.queue-capacity", 1000, 0, MILLION, QUEUE));
    static final Setting<WhenFull> BLOCKING_WHEN_FULL = declare(Setting.of(
            "coppice.blocking.when-full", WhenFull.class, WhenFull.REFUSE, WHEN_FULL));

    static final Setting<Integer> COMPUTE_THREADS = declare(number(
            "coppice.compute.threads", null, 1, 10_000,
            "Threads for CPU work. By default one for each processor."));
    static final Setting<Integer> COMPUTE_QUEUE = declare(number(
            "coppice.compute.queue-capacity", 1000, 0, MILLION, QUEUE));
    static final Setting<WhenFull> COMPUTE_WHEN_FULL = declare(Setting.of(
            "coppice.compute.when-full", WhenFull.class, WhenFull.REFUSE, WHEN_FULL));

    static final Setting<Integer> LIMIT_PERMITS = declare(number(
            "coppice.limits.*.permits", null, 1, PermitGate.MAX_PERMITS,
            "Calls that may run at once in this instance. Required, unless the limit is adaptive or has fleet-permits: "
                    + "then it is a ceiling, by default 1,000 for an adaptive one."));
    static final Setting<Boolean> LIMIT_ADAPTIVE = declare(Setting.of(
            "coppice.limits.*.adaptive", Boolean.class, false,
            "Whether the limit finds its permits from latency, and sheds the callers that would only queue."));
    static final Setting<Integer> LIMIT_MAX_WAITERS = declare(number(
            "coppice.limits.*.max-waiters", 1000, 0, MILLION,
            "Callers that may wait for a permit. Unless you set it, a request that has had an effect is exempt."));
    static final Setting<Duration> LIMIT_MAX_WAIT = declare(duration(
            "coppice.limits.*.max-wait", ofSeconds(5), Duration.ZERO, HOUR,
            "How long one may wait. Unless you set it, a request that has had an effect gets the overrun too."));

    static final Setting<Duration> FINDING_WINDOW = declare(duration(
            "coppice.diagnostics.finding-window", ofSeconds(10), ofMillis(500), HOUR,
            "How long a past event stays a finding. Ten samples are taken in that time."));
    static final Setting<Duration> SLOW_THRESHOLD = declare(duration(
            "coppice.diagnostics.slow-threshold", ofSeconds(1), ofMillis(1), HOUR,
            "How long a tree must last to be kept among the slow ones."));

    /** A parked {@code @Async} call takes up to 5 KB, mostly for its stack. Such calls may fill half of the heap. */
    private static final int HEAP_PER_TASK = 10_000;

    private RuntimeSettings() {}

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
