package dev.coppice.autoconfigure.settings;

import dev.coppice.spi.InvalidSettingException;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.commons.logging.LogFactory;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.ObjectUtils;

/**
 * Stops start-up for a key under {@code coppice} that nothing reads, and suggests the nearest one. For an environment
 * variable it only warns, because Kubernetes sets {@code COPPICE_SAMPLE_PORT} for a service named "coppice-sample".
 */
final class UnknownKeys {

    private UnknownKeys() {}

    /** Leaves the keys beneath a map to {@link NamedEntries}. */
    static void check(ConfigurationPropertyName root, Iterable<ConfigurationPropertySource> sources) {
        Set<ConfigurationPropertyName> maps = Keys.ALL.keySet().stream().filter(key -> key.contains("*"))
                .map(key -> ConfigurationPropertyName.of(key.substring(0, key.indexOf(".*"))))
                .collect(Collectors.toSet());
        properties(root, sources).filter(given -> maps.stream().noneMatch(map -> map.isAncestorOf(given.getName())))
                .forEach(given -> check(given, sources));
    }

    private static void check(ConfigurationProperty given, Iterable<ConfigurationPropertySource> sources) {
        String typed = given.getName().toString().replaceAll("\\[\\d+]", "[]");
        UnaryOperator<String> spelling = isVariable(given) ? Keys::canonical : key -> key.replace("-", "");
        List<String> keys = Keys.ALL.entrySet().stream().flatMap(key -> key.getValue().getType() == List.class
                ? Stream.of(key.getKey(), key.getKey() + "[]") : Stream.of(key.getKey())).map(spelling).toList();
        if (keys.contains(spelling.apply(typed))) {
            return;
        }
        Stream<String> beneath = Keys.ALL.keySet().stream().filter(key -> dotted(key).startsWith(dotted(typed) + "."));
        if (!(beneath.findFirst().orElse(null) instanceof String example)) {
            reject(given, Keys.ALL.keySet().stream());
        } else if (!ObjectUtils.isEmpty(given.getValue()) && properties(given.getName(), sources).findAny().isEmpty()) {
            // YAML gives an empty group an empty value. Boot ignores any value beside the group's own keys.
            reject(given, "Set what belongs beneath it, such as " + example + ".");
        }
    }

    private static String dotted(String key) {
        return key.replace("-", "").replace("[]", "");
    }

    /** Returns all that is given beneath {@code parent}, in the order of precedence. */
    static Stream<ConfigurationProperty> properties(
            ConfigurationPropertyName parent, Iterable<ConfigurationPropertySource> sources) {
        return StreamSupport.stream(sources.spliterator(), false).flatMap(source ->
                source instanceof IterableConfigurationPropertySource listed
                        ? listed.stream().filter(parent::isAncestorOf)
                                .flatMap(name -> Stream.ofNullable(listed.getConfigurationProperty(name)))
                        : Stream.empty());
    }

    static boolean isVariable(ConfigurationProperty given) {
        return given.getSource() instanceof ConfigurationPropertySource source
                && source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource;
    }

    static void reject(ConfigurationProperty given, Stream<String> known) {
        String typed = given.getName().toString();
        reject(given, "Did you mean " + known.min(Comparator.comparingLong(
                key -> pairsOnlyIn(typed, key) + pairsOnlyIn(key, typed))).orElseThrow() + "?");
    }

    static void reject(ConfigurationProperty given, String remedy) {
        String problem = given.getName() + " is not a Coppice property.";
        if (!isVariable(given)) {
            throw new InvalidSettingException(problem, remedy);
        }
        LogFactory.getLog("dev.coppice").warn("The environment variable for " + problem + " " + remedy);
    }

    /** Returns how many pairs of neighbouring letters {@code other} lacks. */
    private static long pairsOnlyIn(String text, String other) {
        return IntStream.range(1, text.length()).filter(end -> !other.contains(text.substring(end - 1, end + 1)))
                .count();
    }
}
