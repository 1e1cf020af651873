package dev.coppice.autoconfigure.metrics;

import dev.coppice.Task;
import dev.coppice.spi.RuntimeListener;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Times tasks from spawn to end, by name and outcome. Names beyond the cap are counted as {@code other}. */
final class TaskTimers implements RuntimeListener {

    private final MeterRegistry registry;
    private final NameCap names;
    private final Map<Key, Timer> timers = new ConcurrentHashMap<>();

    TaskTimers(MeterRegistry registry, NameCap names) {
        this.registry = registry;
        this.names = names;
    }

    @Override
    public void taskEnded(String name, Task.State outcome, Duration age) {
        timers.computeIfAbsent(new Key(names.admits(name) ? name : "other", outcome), this::register)
                .record(age);
    }

    private Timer register(Key key) {
        return Timer.builder("coppice.task.duration")
                .description("Tasks' time from spawn to end")
                .tags("name", key.name, "outcome", key.outcome.name().toLowerCase(Locale.ROOT))
                .register(registry);
    }

    private record Key(String name, Task.State outcome) {}
}
