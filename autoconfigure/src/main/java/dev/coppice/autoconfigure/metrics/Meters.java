package dev.coppice.autoconfigure.metrics;

import dev.coppice.snapshot.RuntimeSnapshot;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Registers meters that read one part of the latest snapshot. A gauge whose part is absent reads NaN. */
record Meters<P>(
        MeterRegistry registry,
        Supplier<RuntimeSnapshot> snapshots,
        Function<RuntimeSnapshot, @Nullable P> part,
        String prefix,
        Tags tags) {

    <Q> Meters<Q> part(String name, Function<RuntimeSnapshot, @Nullable Q> other) {
        return new Meters<>(registry, snapshots, other, prefix + "." + name, tags);
    }

    Meters<P> tagged(String key, String value) {
        return new Meters<>(registry, snapshots, part, prefix, tags.and(key, value));
    }

    Meters<P> gauge(String name, String description, Function<P, @Nullable Number> figure) {
        Gauge.builder(prefix + "." + name, snapshots, reader(figure, Double.NaN))
                .description(description).tags(tags).register(registry);
        return this;
    }

    Meters<P> time(String name, String description, Function<P, @Nullable Duration> figure) {
        TimeGauge.builder(prefix + "." + name, snapshots, TimeUnit.NANOSECONDS, reader(nanos(figure), Double.NaN))
                .description(description).tags(tags).register(registry);
        return this;
    }

    Meters<P> counter(String name, String description, Function<P, @Nullable Number> figure) {
        FunctionCounter.builder(prefix + "." + name, snapshots, reader(figure, 0))
                .description(description).tags(tags).register(registry);
        return this;
    }

    Meters<P> seconds(String name, String description, Function<P, @Nullable Duration> total) {
        ToDoubleFunction<Supplier<RuntimeSnapshot>> nanos = reader(nanos(total), 0);
        FunctionCounter.builder(prefix + "." + name, snapshots, source -> nanos.applyAsDouble(source) / 1e9)
                .baseUnit("seconds").description(description).tags(tags).register(registry);
        return this;
    }

    Meters<P> timer(
            String name,
            String description,
            Function<P, @Nullable Number> count,
            Function<P, @Nullable Duration> total) {
        ToDoubleFunction<Supplier<RuntimeSnapshot>> counted = reader(count, 0);
        FunctionTimer.builder(prefix + "." + name, snapshots, source -> (long) counted.applyAsDouble(source),
                        reader(nanos(total), 0), TimeUnit.NANOSECONDS)
                .description(description).tags(tags).register(registry);
        return this;
    }

    /** A total can be too large for a long. */
    private Function<P, @Nullable Number> nanos(Function<P, @Nullable Duration> figure) {
        return source -> figure.apply(source) instanceof Duration time
                ? Double.valueOf(time.toSeconds() * 1e9 + time.toNanosPart()) : null;
    }

    private ToDoubleFunction<Supplier<RuntimeSnapshot>> reader(Function<P, @Nullable Number> figure, double absent) {
        return source -> {
            P found = part.apply(source.get());
            Number value = found == null ? null : figure.apply(found);
            return value == null ? absent : value.doubleValue();
        };
    }
}
