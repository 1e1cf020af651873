package dev.coppice.spi;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.RuntimeSettings;
import dev.coppice.internal.util.Nanos;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One property, with the default and the range that the builder and the tuning endpoint hold its values to.
 *
 * @param name the property; in that of a map's or a list's entries, {@code *} or {@code []} stands for the entry
 * @param type the type of its values
 * @param byDefault null if there is no default, or it has to be worked out
 * @param min the least value, or null if it has no range
 * @param max the greatest value, or null if it has no range
 * @param description what it sets; empty for Coppice's own, which the starter's metadata describes
 * @param <T> the type of its values
 */
public record Setting<T extends Comparable<T>>(
        String name, Class<T> type, @Nullable T byDefault, @Nullable T min, @Nullable T max, String description) {

    /** Declares a whole number. */
    public static Setting<Integer> number(
            String name, @Nullable Integer byDefault, int min, int max, String description) {
        return new Setting<>(name, Integer.class, byDefault, min, max, description);
    }

    /** Declares a duration. */
    public static Setting<Duration> duration(
            String name, @Nullable Duration byDefault, Duration min, Duration max, String description) {
        return new Setting<>(name, Duration.class, byDefault, min, max, description);
    }

    /** Declares a switch, a text or a choice. */
    public static <T extends Comparable<T>> Setting<T> of(
            String name, Class<T> type, @Nullable T byDefault, String description) {
        return new Setting<>(name, type, byDefault, null, null, description);
    }

    /** Declares a switch, a text or a choice that is described elsewhere. */
    public static <T extends Comparable<T>> Setting<T> of(String name, Class<T> type, @Nullable T byDefault) {
        return of(name, type, byDefault, "");
    }

    /** Declares a number or a duration that is described elsewhere. */
    public static <T extends Comparable<T>> Setting<T> between(
            String name, Class<T> type, @Nullable T byDefault, T min, T max) {
        return new Setting<>(name, type, byDefault, min, max, "");
    }

    /** The settings of the runtime itself, as opposed to those of its integrations. */
    public static List<Setting<?>> ofTheRuntime() {
        return RuntimeSettings.all();
    }

    /** The last part of its name. */
    public String key() {
        return name.substring(name.lastIndexOf('.') + 1);
    }

    /**
     * Its value among a {@link Tunable}'s.
     *
     * @throws NullPointerException if it has none
     */
    public T in(Map<String, Object> values) {
        return type.cast(requireNonNull(values.get(key()), name));
    }

    /** This setting of one entry of its map or list. */
    public Setting<T> forEntry(Object key) {
        String entry = name.contains("*") ? name.replace("*", key.toString()) : name.replace("[]", "[" + key + "]");
        return new Setting<>(entry, type, byDefault, min, max, description);
    }

    /**
     * Returns {@code value}.
     *
     * @throws InvalidSettingException if it is out of range
     */
    public T check(T value) {
        requireNonNull(value, name);
        if (min != null && max != null && (value.compareTo(min) < 0 || value.compareTo(max) > 0)) {
            throw new InvalidSettingException(name + " is " + word(value) + ".", "Set it to between " + word(min)
                    + " and " + word(max) + "."
                    + (value instanceof Duration ? " A number without a unit means milliseconds." : ""));
        }
        return value;
    }

    private static String word(Object value) {
        if (value instanceof Duration time) {
            return time.isNegative() ? "negative" : Nanos.format(Nanos.of(time));
        }
        return value.toString();
    }
}
