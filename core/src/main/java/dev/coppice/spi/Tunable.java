package dev.coppice.spi;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Settings that can be changed together while the application runs. Their values are keyed by the last part of the
 * property's name, such as {@code permits}.
 *
 * @param settings properties whose names differ only in that part
 * @param values answers what applies now, and leaves out a setting that has no value
 * @param change takes all the values, each within its range. If they cannot work together, it throws an
 *     {@link InvalidSettingException} and changes nothing.
 */
public record Tunable(
        List<Setting<?>> settings, Supplier<Map<String, Object>> values, Consumer<Map<String, Object>> change) {

    /** What the names of its properties begin with, such as {@code coppice.limits.stock}. */
    public String prefix() {
        String name = settings.getFirst().name();
        return name.substring(0, name.lastIndexOf('.'));
    }
}
