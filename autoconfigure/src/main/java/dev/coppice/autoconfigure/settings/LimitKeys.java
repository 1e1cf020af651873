package dev.coppice.autoconfigure.settings;

import dev.coppice.internal.limit.Limits;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

/**
 * Gathers each limit's settings from all sources. Boot alone would take {@code price-service} in a file and
 * {@code PRICE_SERVICE} in the environment for different limits, and would fail to bind the second.
 */
final class LimitKeys {

    private static final ConfigurationPropertyName LIMITS = SettingsBinder.ROOT.append("limits");
    private static final int NAME_STARTS = LIMITS.getNumberOfElements();

    private final Map<String, String> spellings = new HashMap<>();
    private final Map<Key, Object> values = new LinkedHashMap<>();

    static boolean covers(ConfigurationPropertyName name) {
        return LIMITS.equals(name) || LIMITS.isAncestorOf(name);
    }

    /** Takes {@code name} if it is a setting of a limit. Call it for the sources in their order of precedence. */
    boolean take(ConfigurationPropertySource source, ConfigurationPropertyName name) {
        ConfigurationProperty property = source.getConfigurationProperty(name);
        if (!LIMITS.isAncestorOf(name) || property == null) {
            return false;
        }
        for (int split = name.getNumberOfElements() - 1; split > NAME_STARTS; split--) {
            String setting = KnownKeys.limitSetting(name.subName(split).toString());
            if (setting != null) {
                String spelling = IntStream.range(NAME_STARTS, split)
                        .mapToObj(index -> name.getElement(index, ConfigurationPropertyName.Form.ORIGINAL))
                        .collect(Collectors.joining("-"));
                // The last source wins the spelling: that is the file, which can write it in full.
                spellings.put(Limits.canonical(spelling), spelling);
                values.putIfAbsent(new Key(Limits.canonical(spelling), setting), property.getValue());
                return true;
            }
        }
        return false;
    }

    ConfigurationPropertySource asSource() {
        MapConfigurationPropertySource source = new MapConfigurationPropertySource();
        values.forEach((key, value) -> source.put(LIMITS + "[" + spellings.get(key.limit) + "]." + key.setting, value));
        return source;
    }

    private record Key(String limit, String setting) {}
}
