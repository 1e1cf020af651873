package dev.coppice.autoconfigure.shutdown;

import static dev.coppice.internal.InvalidSettingException.checkRange;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.autoconfigure.settings.SettingsBinder;
import dev.coppice.internal.InvalidSettingException;
import dev.coppice.internal.util.Nanos;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** The shutdown budget and its parts, in nanoseconds. */
record ShutdownBudget(long total, long cleanup, long delay) {

    private static final Duration DAY = Duration.ofDays(1);
    private static final Duration DEFAULT_DRAIN = Duration.ofSeconds(20);

    static ShutdownBudget of(CoppiceProperties.Shutdown settings, Environment environment) {
        long delay = checkRange("coppice.shutdown.delay", settings.delay(), Duration.ZERO, DAY);
        Long cleanup = settings.cleanup() == null ? null
                : checkRange("coppice.shutdown.cleanup", settings.cleanup(), Duration.ZERO, DAY);
        Optional<Duration> asked = drainAskedFor(environment);
        if (settings.timeout() == null && asked.isPresent()) {
            long drain = Nanos.plus(delay, Nanos.of(asked.get()));
            long end = Objects.requireNonNullElse(cleanup, drain / 4);
            return new ShutdownBudget(Nanos.plus(drain, end), end, delay);
        }
        long total = checkRange("coppice.shutdown.timeout",
                Objects.requireNonNullElse(settings.timeout(), ofSeconds(25)), ofMillis(100), DAY);
        ShutdownBudget budget = new ShutdownBudget(total, Objects.requireNonNullElse(cleanup, total / 5), delay);
        if (budget.cleanup + delay > total) {
            throw new InvalidSettingException(
                    "coppice.shutdown.delay (" + Nanos.format(delay) + ") and coppice.shutdown.cleanup ("
                            + Nanos.format(budget.cleanup) + ") do not fit into " + Nanos.format(total) + ".",
                    "Lower them, or raise coppice.shutdown.timeout.");
        }
        return budget;
    }

    /** The longest wait that Boot's own settings ask for. An executor's can lengthen the drain, but not shorten it. */
    private static Optional<Duration> drainAskedFor(Environment environment) {
        Binder binder = Binder.get(environment);
        Stream<Duration> forExecutors = Stream.of("execution", "scheduling")
                .map(kind -> "spring.task." + kind + ".shutdown.await-termination")
                .filter(property -> SettingsBinder.isOn(environment, property, false))
                .map(property -> binder.bind(property + "-period", Duration.class).orElseGet(() -> Duration.ZERO))
                .map(period -> Collections.max(List.of(period, perPhase(environment).orElse(DEFAULT_DRAIN))));
        return Stream.concat(perPhase(environment).stream(), forExecutors).max(Comparator.naturalOrder());
    }

    /** The phase timeout, if the application has set one. */
    static Optional<Duration> perPhase(Environment environment) {
        return Optional.ofNullable(Binder.get(environment)
                .bind("spring.lifecycle.timeout-per-shutdown-phase", Duration.class).orElse(null));
    }
}
