package dev.coppice.autoconfigure.settings;

import static java.util.Objects.requireNonNull;

import dev.coppice.spi.InvalidSettingException;
import dev.coppice.spi.Setting;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.convert.ConversionException;
import org.springframework.util.Assert;

/** Reads values as people type them, and spells them as they would. */
public final class Values {

    private static final Pattern AMOUNT = Pattern.compile("(\\d+(?:\\.\\d+)?)\\s*([a-z]*)");
    /** Boot's suffix for each word. */
    private static final Map<String, String> UNITS = Map.of("millisecond", "ms", "milli", "ms", "msec", "ms",
            "second", "s", "sec", "s", "minute", "m", "min", "m", "hour", "h", "hr", "h", "day", "d");

    private Values() {}

    /**
     * Returns the value that {@code text} spells.
     *
     * @throws InvalidSettingException if it is empty, of another type, or out of range
     */
    public static <T extends Comparable<T>> T parse(Setting<T> setting, String text) {
        T value;
        try {
            value = read(text.strip(), setting.type());
        } catch (IllegalArgumentException | ArithmeticException | ConversionException unreadable) {
            throw new InvalidSettingException(setting.name() + " is '" + text.strip() + "'.",
                    "Set it to " + expectation(setting) + ".");
        }
        return setting.check(value);
    }

    static <T> T read(String text, Class<T> type) {
        Assert.hasLength(text, "The value is empty.");
        if (type == Duration.class) {
            return type.cast(duration(text));
        }
        // YAML reads 50_000 as a number. A number with a fraction is a mistake, and must not be rounded.
        return type == Integer.class ? type.cast(Integer.valueOf(text.replace("_", "")))
                : requireNonNull(ApplicationConversionService.getSharedInstance().convert(text, type));
    }

    /** Returns what to write in YAML or JSON for a value. */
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

    /** Reads Boot's formats, and also "1.5s", "250 ms" and "30 min". */
    private static Duration duration(String text) {
        Matcher amount = AMOUNT.matcher(text.replace("_", "").toLowerCase(Locale.ROOT));
        if (!amount.matches()) {
            return DurationStyle.detectAndParse(text);
        }
        String word = amount.group(2);
        Duration unit = DurationStyle.SIMPLE.parse("1" + UNITS.getOrDefault(word.replaceFirst("s$", ""), word));
        return Duration.ofNanos(new BigDecimal(amount.group(1)).multiply(BigDecimal.valueOf(unit.toNanos()))
                .toBigInteger().longValueExact());
    }

    private static String expectation(Setting<?> setting) {
        Class<?> type = setting.type();
        String kind = type.isEnum() ? "one of " + Arrays.toString(type.getEnumConstants()).toLowerCase(Locale.ROOT)
                : Map.of(Duration.class, "a duration such as 250ms, 5s or 2m", Integer.class, "a whole number",
                        Boolean.class, "true or false").getOrDefault(type, "a text");
        return setting.min() == null ? kind
                : kind + ", between " + spell(setting.min()) + " and " + spell(requireNonNull(setting.max()));
    }
}
