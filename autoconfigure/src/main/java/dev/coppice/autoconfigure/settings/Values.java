package dev.coppice.autoconfigure.settings;

import static java.util.Objects.requireNonNull;

import dev.coppice.spi.InvalidSettingException;
import dev.coppice.spi.Setting;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.convert.support.GenericConversionService;

/** Reads values as people type them, and spells them as they would. */
public final class Values {

    private static final Pattern AMOUNT = Pattern.compile("(\\d+(?:\\.\\d+)?)\\s*(ns|us|ms|s|m|h|d)?");

    private Values() {}

    /**
     * Reads a value as it would be read from a file.
     *
     * @throws InvalidSettingException if it is empty, of another type, or out of range
     */
    public static <T extends Comparable<T>> T parse(Setting<T> setting, String text) {
        T value;
        try {
            ConfigurationPropertySource source = new MapConfigurationPropertySource(Map.of("value", text.strip()));
            value = new Binder(List.of(source), null, lenient()).bind("value", setting.type()).orElse(null);
        } catch (BindException unreadable) {
            value = null;
        }
        if (value == null) {
            throw new InvalidSettingException(setting.name() + " is '" + text + "'.", setting.min() == null
                    ? "Set it to " + expectation(setting.type()) + "."
                    : "Set it to " + expectation(setting.type()).replace(" within its range", "") + ", between "
                            + spell(setting.min()) + " and " + spell(requireNonNull(setting.max())) + ".");
        }
        return setting.check(value);
    }

    /** What to write in YAML or JSON for a value. */
    public static Object spell(Object value) {
        return switch (value) {
            case Duration time -> Stream.of(ChronoUnit.HOURS, ChronoUnit.MINUTES, ChronoUnit.SECONDS, ChronoUnit.MILLIS)
                    .filter(unit -> time.toNanos() % unit.getDuration().toNanos() == 0).findFirst()
                    .map(unit -> DurationStyle.SIMPLE.print(time, time.isZero() ? ChronoUnit.SECONDS : unit))
                    .orElseGet(() -> DurationStyle.SIMPLE.print(time, ChronoUnit.NANOS));
            case Enum<?> choice -> choice.name().toLowerCase(Locale.ROOT);
            default -> value;
        };
    }

    @SuppressWarnings("NullAway") // A converter may answer null, which leaves the default; addConverter omits that.
    static ConversionService lenient() {
        GenericConversionService lenient = new GenericConversionService();
        lenient.addConverter(String.class, Duration.class, Values::duration);
        // YAML reads 50_000 as a number. A number with a fraction is a mistake, and must not be rounded.
        lenient.addConverter(String.class, Integer.class,
                text -> text.isEmpty() ? null : Integer.valueOf(text.replace("_", "")));
        return lenient;
    }

    /** Boot's formats, and also "1.5s" and "250 ms". */
    private static @Nullable Duration duration(String text) {
        Matcher amount = AMOUNT.matcher(text.replace("_", "").toLowerCase(Locale.ROOT));
        if (!amount.matches()) {
            return text.isEmpty() ? null : DurationStyle.detectAndParse(text);
        }
        Duration unit = DurationStyle.SIMPLE.parse("1" + Objects.requireNonNullElse(amount.group(2), "ms"));
        return Duration.ofNanos(new BigDecimal(amount.group(1)).multiply(BigDecimal.valueOf(unit.toNanos()))
                .toBigInteger().longValueExact());
    }

    static String expectation(Class<?> type) {
        if (type.isEnum()) {
            return "one of " + Arrays.toString(type.getEnumConstants()).toLowerCase(Locale.ROOT);
        }
        return Map.of(
                Duration.class, "a duration such as 250ms, 5s or 2m",
                Integer.class, "a whole number within its range",
                Boolean.class, "true or false").getOrDefault(type, "the settings that belong beneath it");
    }
}
