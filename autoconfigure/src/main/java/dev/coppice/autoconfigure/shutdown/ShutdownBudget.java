package dev.coppice.autoconfigure.shutdown;

import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.autoconfigure.settings.Switches;
import dev.coppice.spi.InvalidSettingException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** The shutdown budget and its parts. */
record ShutdownBudget(Duration total, Duration cleanup, Duration delay) {

    private static final Duration DEFAULT_TOTAL = Duration.ofSeconds(25);
    private static final Duration DEFAULT_DRAIN = Duration.ofSeconds(20);

    static ShutdownBudget of(CoppiceProperties properties, Environment environment) {
        Duration delay = properties.shutdown().delay();
        Optional<Duration> cleanup = Optional.ofNullable(properties.shutdown().cleanup());
        Optional<Duration> timeout = Optional.ofNullable(properties.shutdown().timeout());
        Optional<Duration> asked = drainAskedFor(environment);
        if (timeout.isEmpty() && asked.isPresent()) {
            Duration drain = asked.get().isNegative() ? delay : delay.plus(asked.get());
            Duration end = cleanup.orElse(drain.dividedBy(4));
            return new ShutdownBudget(drain.plus(end), end, delay);
        }
        Duration total = timeout.orElse(DEFAULT_TOTAL);
        ShutdownBudget budget = new ShutdownBudget(total, cleanup.orElse(total.dividedBy(5)), delay);
        if (budget.cleanup.plus(delay).compareTo(total) > 0) {
            throw new InvalidSettingException(
                    "coppice.shutdown.delay (" + delay.toMillis() + " ms) and coppice.shutdown.cleanup ("
                            + budget.cleanup.toMillis() + " ms) do not fit into " + total.toMillis() + " ms.",
                    "Lower them, or raise coppice.shutdown.timeout.");
        }
        return budget;
    }

    /** The longest wait that Boot's own settings ask for. Only the phase's can shorten the drain. */
    private static Optional<Duration> drainAskedFor(Environment environment) {
        Binder binder = Binder.get(environment);
        Stream<Duration> forExecutors = Stream.of("execution", "scheduling")
                .map(kind -> "spring.task." + kind + ".shutdown.await-termination")
                .filter(property -> Switches.isOn(environment, property, false))
                .map(property -> binder.bind(property + "-period", Duration.class).orElseGet(() -> Duration.ZERO));
        Stream<Duration> forGrpc = Stream.ofNullable(
                        binder.bind("spring.grpc.server.shutdown.grace-period", String.class).orElse(null))
                .filter(StringUtils::hasText)
                .map(period -> DurationStyle.detectAndParse(period.strip(), ChronoUnit.SECONDS));
        Stream<Duration> longer = Stream.concat(forExecutors, forGrpc)
                .map(period -> Collections.max(List.of(period, perPhase(environment).orElse(DEFAULT_DRAIN))));
        return Stream.concat(perPhase(environment).stream(), longer).max(Comparator.naturalOrder());
    }

    /** The phase timeout, if the application has set one. */
    static Optional<Duration> perPhase(Environment environment) {
        return Optional.ofNullable(Binder.get(environment)
                .bind("spring.lifecycle.timeout-per-shutdown-phase", Duration.class).orElse(null));
    }
}
