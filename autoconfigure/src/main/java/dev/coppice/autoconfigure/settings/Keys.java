package dev.coppice.autoconfigure.settings;

import static java.util.Objects.requireNonNull;

import dev.coppice.spi.Setting;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;

/** The keys that the records of properties declare. In a key, {@code *} stands for a name and {@code []} an index. */
public final class Keys {

    static final Map<String, RecordComponent> ALL = collect("coppice", IntegrationSwitches.class,
            collect("coppice", CoppiceProperties.class, new LinkedHashMap<>()));

    private static final Pattern NOT_SPELT = Pattern.compile("[^\\p{L}\\p{Nd}]");

    private Keys() {}

    private static Map<String, RecordComponent> collect(
            String prefix, Class<?> group, Map<String, RecordComponent> keys) {
        for (RecordComponent part : group.getRecordComponents()) {
            String key = prefix + "." + DataObjectPropertyName.toDashedForm(part.getName());
            if (part.getType().isRecord()) {
                collect(key, part.getType(), keys);
            } else if (part.getGenericType() instanceof ParameterizedType entries
                    && List.of(entries.getActualTypeArguments()).getLast() instanceof Class<?> entry
                    && entry.isRecord()) {
                collect(key + (part.getType() == Map.class ? ".*" : "[]"), entry, keys);
            } else {
                keys.put(key, part);
            }
        }
        return keys;
    }

    /** Returns a key with its range, as the tuning endpoint needs it. */
    public static <T extends Comparable<T>> Setting<T> setting(String key, Class<T> type) {
        return setting(key, type, requireNonNull(ALL.get(key), key).getAnnotation(Range.class));
    }

    static <T extends Comparable<T>> Setting<T> setting(String key, Class<T> type, @Nullable Range range) {
        return range == null ? Setting.of(key, type, null)
                : Setting.between(key, type, null, Values.read(range.min(), type), Values.read(range.max(), type));
    }

    /** Returns the letters and digits of a name, which is all that an environment variable can spell. */
    public static String canonical(String name) {
        return NOT_SPELT.matcher(name.toLowerCase(Locale.ROOT)).replaceAll("");
    }
}
