package dev.coppice.spi;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Settings that can be changed together while the application runs. Their values are keyed by the last part of the
 * property's name, such as {@code permits}.
 *
 * @param settings properties whose names differ only in that part
 * @param values answers what applies now, and leaves out a setting that has no value
 * @param change takes all the values, each within its range. If they cannot work together, it throws an
 *     {@link InvalidSettingException} and changes nothing.
 * @param appliesTo what they apply to, such as a path's pattern, if their names do not say
 */
public record Tunable(
        List<Setting<?>> settings, Supplier<Map<String, Object>> values, Consumer<Map<String, Object>> change,
        @Nullable String appliesTo) {

    /** Makes one whose names say what it applies to. */
    public Tunable(
            List<Setting<?>> settings, Supplier<Map<String, Object>> values, Consumer<Map<String, Object>> change) {
        this(settings, values, change, null);
    }

    /** What the names of its properties begin with, such as {@code coppice.limits.stock}. */
    public String prefix() {
        String name = settings.getFirst().name();
        return name.substring(0, name.lastIndexOf('.'));
    }
}
