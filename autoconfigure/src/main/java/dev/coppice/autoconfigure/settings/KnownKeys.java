package dev.coppice.autoconfigure.settings;

import dev.coppice.internal.InvalidSettingException;
import dev.coppice.internal.limit.Limits;
import java.lang.reflect.RecordComponent;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Reports keys under {@code coppice} that nothing reads. */
final class KnownKeys {

    /** Each key and each group, by its letters and digits. A list's index is left out. */
    private static final Map<String, String> KEYS = keysOf("coppice.", CoppiceProperties.class);
    private static final Map<String, String> LIMIT_SETTINGS = keysOf("", CoppiceProperties.Limit.class);

    private KnownKeys() {}

    private static Map<String, String> keysOf(String prefix, Class<?> group) {
        Map<String, String> keys = new TreeMap<>();
        for (RecordComponent component : group.getRecordComponents()) {
            String key = prefix + DataObjectPropertyName.toDashedForm(component.getName());
            keys.put(Limits.canonical(key), key);
            if (component.getType().isRecord()) {
                keys.putAll(keysOf(key + ".", component.getType()));
            } else if (component.getType() == List.class) {
                keys.putAll(keysOf(key + "[].", CoppiceProperties.PathRule.class));
            }
        }
        return keys;
    }

    /** The proper spelling of a limit's setting, or null if there is no such setting. */
    static @Nullable String limitSetting(String spelling) {
        return LIMIT_SETTINGS.get(Limits.canonical(spelling));
    }

    /**
     * Throws for an unknown key. In the environment it only warns, because Kubernetes puts variables such as
     * {@code COPPICE_SAMPLE_PORT} there for every service whose name starts with "coppice".
     */
    static void check(ConfigurationPropertySource source, ConfigurationPropertyName name) {
        String typed = name.toString().replaceAll("\\[\\d+]", "[]");
        String known = KEYS.get(Limits.canonical(typed));
        if (known == null || !(isEnvironment(source) || known.replace("-", "").equals(typed.replace("-", "")))) {
            reject(source, name, "Did you mean " + nearest(name, typed) + "?");
        }
    }

    private static boolean isEnvironment(ConfigurationPropertySource source) {
        return source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource;
    }

    static void reject(ConfigurationPropertySource source, ConfigurationPropertyName name, String remedy) {
        String problem = name + " is not a Coppice property.";
        if (!isEnvironment(source)) {
            throw new InvalidSettingException(problem, remedy);
        }
        LogFactory.getLog("dev.coppice").warn("The environment variable for " + problem + " " + remedy);
    }

    private static String nearest(ConfigurationPropertyName name, String typed) {
        int depth = name.getNumberOfElements();
        Stream<String> candidates = LimitKeys.covers(name) && depth > 2
                ? LIMIT_SETTINGS.values().stream().map(setting -> name.chop(Math.max(3, depth - 1)) + "." + setting)
                : KEYS.values().stream();
        return candidates.min(Comparator.comparingInt(candidate -> difference(typed, candidate))).orElseThrow();
    }

    /** The pairs of neighbouring letters that only one of the two has. */
    private static int difference(String one, String other) {
        return (int) (pairs(one).filter(pair -> !other.contains(pair)).count()
                + pairs(other).filter(pair -> !one.contains(pair)).count());
    }

    private static Stream<String> pairs(String text) {
        return IntStream.range(1, text.length()).mapToObj(end -> text.substring(end - 1, end + 1));
    }
}
