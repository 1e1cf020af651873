package dev.coppice.autoconfigure.settings;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.logging.LogFactory;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.boot.origin.OriginTrackedValue;
import org.springframework.core.env.Environment;

/**
 * Gives each limit or listener one name in all sources. Boot alone would take {@code price-service} in a file and
 * {@code PRICE_SERVICE} in the environment for different entries, and would fail to bind the second.
 */
final class NamedEntries {

    private static final ConfigurationPropertyName LIMITS = ConfigurationPropertyName.of("coppice.limits");
    /** In {@code X_MAX_PERMITS}, the middle word is more likely a wrong guess at the key than part of the name. */
    private static final Set<String> QUALIFIERS = Set.of("max", "maximum", "min", "minimum", "num", "total");

    private final ConfigurationPropertyName map;
    /** The keys of an entry, by their letters and digits. */
    private final Map<String, String> keys;
    private final List<Given> given = new ArrayList<>();
    private final List<ConfigurationProperty> unknown = new ArrayList<>();

    NamedEntries(ConfigurationPropertyName map, Iterable<ConfigurationPropertySource> sources) {
        this.map = map;
        String prefix = map + ".*.";
        keys = Keys.ALL.keySet().stream().filter(key -> key.startsWith(prefix))
                .map(key -> key.substring(prefix.length())).collect(Collectors.toMap(Keys::canonical, key -> key));
        UnknownKeys.properties(map, sources).forEach(this::add);
        settleFleetPermits();
    }

    /** Returns true if a limit has {@code fleet-permits}. It binds nothing. */
    static boolean hasFleetPermits(Environment environment) {
        Iterable<ConfigurationPropertySource> sources = ConfigurationPropertySources.get(environment);
        if (UnknownKeys.properties(LIMITS, sources)
                .noneMatch(each -> Keys.canonical(each.getName().toString()).endsWith("fleetpermits"))) {
            return false;
        }
        return new NamedEntries(LIMITS, sources).given.stream()
                .filter(each -> each.key.equals("fleet-permits"))
                .collect(Collectors.toMap(Given::id, each -> each.property.getValue(), (first, _) -> first))
                .values().stream().anyMatch(value -> !environment.resolvePlaceholders(value.toString()).isBlank());
    }

    private void add(ConfigurationProperty property) {
        ConfigurationPropertyName name = property.getName();
        int end = name.getNumberOfElements() - (name.isNumericIndex(name.getNumberOfElements() - 1) ? 1 : 0);
        for (int split = end - 1; split > map.getNumberOfElements(); split--) {
            if (keys.get(Keys.canonical(name.chop(end).subName(split).toString())) instanceof String key) {
                given.add(new Given(property, IntStream.range(map.getNumberOfElements(), split)
                        .mapToObj(index -> name.getElement(index, Form.ORIGINAL)).toList(), key));
                return;
            }
        }
        unknown.add(property);
    }

    /** {@code X_FLEET_PERMITS} can also be the permits of {@code x-fleet}, and is, unless only {@code x} is named. */
    private void settleFleetPermits() {
        Set<String> named = ids(each -> !each.mayBeFleetPermits());
        given.replaceAll(each -> each.mayBeFleetPermits() && !named.contains(each.id())
                && named.contains(each.asFleetPermits().id()) ? each.asFleetPermits() : each);
    }

    private Set<String> ids(Predicate<Given> filter) {
        return given.stream().filter(filter).map(Given::id).collect(Collectors.toSet());
    }

    /** Reports the mistakes, and returns the entries by name. */
    Map<String, Object> bind(Class<?> entry, Environment environment, BindHandler handler) {
        reportMistakes();
        // The last source decides the spelling: that is the file, which can write it in full.
        Map<String, String> names = new HashMap<>();
        given.stream().filter(each -> !isDoubtful(each)).forEach(each -> names.put(each.id(), each.name()));
        Map<String, Object> values = new HashMap<>();
        given.stream().filter(each -> names.containsKey(each.id()))
                .collect(Collectors.groupingBy(each -> map + "[" + names.get(each.id()) + "]." + each.key))
                .forEach((key, all) -> values.put(key, firstOf(all)));
        Binder binder = new Binder(List.of(requireNonNull(ConfigurationPropertySource.from(
                new OriginTrackedMapPropertySource("coppice", values, true)))),
                new PropertySourcesPlaceholdersResolver(environment));
        Map<String, Object> entries = new TreeMap<>();
        names.values().forEach(name -> binder.bind(map.append("[" + name + "]"), Bindable.of(entry), handler)
                .ifBound(bound -> entries.put(name, bound)));
        return entries;
    }

    /** Returns the value that takes precedence. The items of a list become one, as if typed with commas. */
    private static Object firstOf(List<Given> all) {
        ConfigurationProperty first = all.getFirst().property;
        return OriginTrackedValue.of(!first.getName().isLastElementIndexed() ? first.getValue()
                : all.stream().filter(each -> each.property.getSource() == first.getSource())
                        .map(each -> each.property.getValue().toString()).collect(Collectors.joining(",")),
                first.getOrigin());
    }

    private void reportMistakes() {
        for (ConfigurationProperty property : unknown) {
            ConfigurationPropertyName name = property.getName();
            ConfigurationPropertyName entry = map.isParentOf(name) ? name : name.getParent();
            UnknownKeys.reject(property, keys.values().stream().sorted().map(key -> entry + "." + key));
        }
        Set<String> certain = ids(each -> !isDoubtful(each));
        Set<String> named = ids(each -> !each.mayBeFleetPermits());
        for (Given each : given) {
            if (!certain.contains(each.id())) {
                UnknownKeys.reject(each.property, "Did you mean " + map + "." + each.shorter(each.key).name() + "."
                        + each.key + "? If the limit is named " + each.name() + ", write that as " + each.id() + ".");
            } else if (each.mayBeFleetPermits() && !named.contains(each.id())) {
                LogFactory.getLog("dev.coppice").warn(each.property.getName() + " gives permits to a limit named "
                        + each.id() + ". For the fleet-permits of " + each.asFleetPermits().id()
                        + ", write FLEETPERMITS as one word.");
            }
        }
    }

    /** Returns true if it may set a limit that is named elsewhere, but not make one. */
    private boolean isDoubtful(Given each) {
        return map.equals(LIMITS) && UnknownKeys.isVariable(each.property) && QUALIFIERS.contains(each.suffix());
    }

    /** A property, split into the words of its entry's name and its key. */
    private record Given(ConfigurationProperty property, List<String> words, String key) {

        String name() {
            return String.join("-", words);
        }

        String id() {
            return Keys.canonical(name());
        }

        String suffix() {
            return words.size() > 1 ? words.getLast().toLowerCase(Locale.ROOT) : "";
        }

        boolean mayBeFleetPermits() {
            return key.equals("permits") && suffix().equals("fleet");
        }

        Given asFleetPermits() {
            return shorter("fleet-permits");
        }

        Given shorter(String newKey) {
            return new Given(property, words.subList(0, words.size() - 1), newKey);
        }
    }
}
