package dev.coppice.autoconfigure.settings;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.logging.LogFactory;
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

    /** In {@code X_MAX_PERMITS}, the middle word is more likely a wrong guess at the setting than part of the name. */
    private static final Set<String> QUALIFIERS = Set.of("max", "maximum", "min", "minimum", "num", "total");

    private final List<Entry> entries = new ArrayList<>();

    static boolean covers(ConfigurationPropertyName name) {
        return LIMITS.equals(name) || LIMITS.isAncestorOf(name);
    }

    /** Takes {@code name} if it is a setting of a limit. Call it for the sources in their order of precedence. */
    boolean take(ConfigurationPropertySource source, ConfigurationPropertyName name) {
        ConfigurationProperty property = source.getConfigurationProperty(name);
        if (!LIMITS.isAncestorOf(name) || property == null) {
            return false;
        }
        int depth = name.getNumberOfElements();
        ConfigurationPropertyName key = name.isNumericIndex(depth - 1) ? name.chop(depth - 1) : name;
        for (int split = key.getNumberOfElements() - 1; split > NAME_STARTS; split--) {
            String setting = KnownKeys.limitSetting(key.subName(split).toString());
            if (setting != null) {
                List<String> words = IntStream.range(NAME_STARTS, split)
                        .mapToObj(index -> name.getElement(index, ConfigurationPropertyName.Form.ORIGINAL)).toList();
                Entry entry = new Entry(source, key, words, setting, property.getValue());
                if (key.equals(name)) {
                    entries.add(entry);
                } else {
                    addItem(entry);
                }
                return true;
            }
        }
        return false;
    }

    /** The items of a list become one value, as if they had been typed with commas. */
    private void addItem(Entry entry) {
        for (int index = 0; index < entries.size(); index++) {
            Entry earlier = entries.get(index);
            if (earlier.source == entry.source && earlier.name.equals(entry.name)) {
                entries.set(index, new Entry(
                        entry.source, entry.name, entry.words, entry.setting, earlier.value + "," + entry.value));
                return;
            }
        }
        entries.add(entry);
    }

    /** {@code X_FLEET_PERMITS} can also be the permits of {@code x-fleet}, and is, unless only {@code x} is named. */
    private void settleFleetPermits() {
        Set<String> named = entries.stream().filter(entry -> !entry.mayBeFleetPermits()).map(Entry::limit)
                .collect(Collectors.toSet());
        entries.replaceAll(entry -> {
            if (!entry.mayBeFleetPermits() || named.contains(entry.limit())) {
                return entry;
            }
            Entry shared = new Entry(entry.source, entry.name, entry.words.subList(0, entry.words.size() - 1),
                    IntegrationSettings.FLEET_PERMITS.key(), entry.value);
            if (named.contains(shared.limit())) {
                return shared;
            }
            LogFactory.getLog("dev.coppice").warn(entry.name + " gives permits to a limit named " + entry.limit()
                    + ". For the fleet-permits of " + shared.limit() + ", write FLEETPERMITS as one word.");
            return entry;
        });
    }

    ConfigurationPropertySource asSource() {
        settleFleetPermits();
        Map<String, String> spellings = new HashMap<>();
        // The last source wins the spelling: that is the file, which can write it in full.
        entries.stream().filter(entry -> !entry.isDoubtful())
                .forEach(entry -> spellings.put(entry.limit(), String.join("-", entry.words)));
        MapConfigurationPropertySource source = new MapConfigurationPropertySource();
        for (Entry entry : entries.reversed()) {
            if (spellings.get(entry.limit()) instanceof String spelling) {
                source.put(LIMITS + "[" + spelling + "]." + entry.setting, entry.value);
            } else {
                KnownKeys.reject(entry.source, entry.name, "Did you mean "
                        + entry.name.chop(NAME_STARTS + entry.words.size() - 1) + "." + entry.setting + "? If the "
                        + "limit is named " + String.join("-", entry.words) + ", write that as " + entry.limit() + ".");
            }
        }
        return source;
    }

    private record Entry(
            ConfigurationPropertySource source, ConfigurationPropertyName name, List<String> words, String setting,
            Object value) {

        String limit() {
            return KnownKeys.canonical(String.join("", words));
        }

        boolean mayBeFleetPermits() {
            return setting.equals("permits") && words.size() > 1 && words.getLast().equalsIgnoreCase("fleet");
        }

        /** Whether it may set a limit that is named elsewhere, but not make one. */
        boolean isDoubtful() {
            return KnownKeys.isEnvironment(source) && words.size() > 1
                    && QUALIFIERS.contains(words.getLast().toLowerCase(Locale.ROOT));
        }
    }
}
