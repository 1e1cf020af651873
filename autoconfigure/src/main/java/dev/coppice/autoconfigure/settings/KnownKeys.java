package dev.coppice.autoconfigure.settings;

import dev.coppice.spi.InvalidSettingException;
import dev.coppice.spi.Setting;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.ConfigurationPropertyState;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Reports keys under {@code coppice} that nothing reads. */
public final class KnownKeys {

    private static final Pattern NOT_SPELT = Pattern.compile("[^\\p{L}\\p{Nd}]");
    private static final String LIMIT = "coppice.limits.*.";

    // By their letters and digits. A list's index is left out.
    private static final Map<String, String> KEYS = new TreeMap<>();
    private static final Set<String> GROUPS = new HashSet<>();
    private static final Map<String, String> LIMIT_SETTINGS = new TreeMap<>();

    static {
        for (Setting<?> setting : IntegrationSettings.all()) {
            String name = setting.name();
            String key = name.replace(LIMIT, "");
            (name.startsWith(LIMIT) ? LIMIT_SETTINGS : KEYS).put(canonical(key), key);
            for (int dot = name.lastIndexOf('.'); dot > 0; dot = name.lastIndexOf('.', dot - 1)) {
                GROUPS.add(canonical(name.substring(0, dot)));
            }
        }
    }

    private KnownKeys() {}

    /** All that an environment variable can spell. */
    public static String canonical(String name) {
        return NOT_SPELT.matcher(name.toLowerCase(Locale.ROOT)).replaceAll("");
    }

    /** The proper spelling of a limit's setting, or null if there is no such setting. */
    static @Nullable String limitSetting(String spelling) {
        return LIMIT_SETTINGS.get(canonical(spelling));
    }

    /**
     * Throws for an unknown key. In the environment it only warns, because Kubernetes puts variables such as
     * {@code COPPICE_SAMPLE_PORT} there for every service whose name starts with "coppice".
     */
    static void check(ConfigurationPropertySource source, ConfigurationPropertyName name, Environment environment) {
        String typed = name.toString().replaceAll("\\[\\d+]", "[]");
        String known = KEYS.get(canonical(typed));
        if (known == null && GROUPS.contains(canonical(typed))) {
            checkGroup(source, name, environment);
            return;
        }
        if (known == null || !(isEnvironment(source) || known.replace("-", "").equals(typed.replace("-", "")))) {
            reject(source, name, "Did you mean " + nearest(name, typed) + "?");
        }
    }

    /** YAML gives a group with nothing beneath it an empty value. Boot ignores one beside the group's own keys. */
    private static void checkGroup(
            ConfigurationPropertySource source, ConfigurationPropertyName name, Environment environment) {
        if (source.getConfigurationProperty(name) instanceof ConfigurationProperty property
                && !property.getValue().toString().isBlank() && !(property.getValue() instanceof Collection<?>)
                && !LimitKeys.covers(name)
                && StreamSupport.stream(ConfigurationPropertySources.get(environment).spliterator(), false)
                        .noneMatch(other -> other.containsDescendantOf(name) == ConfigurationPropertyState.PRESENT)) {
            reject(source, name, "Set what belongs beneath it, such as " + nearest(name, name.toString()) + ".");
        }
    }

    static boolean isEnvironment(ConfigurationPropertySource source) {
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
