package dev.coppice.autoconfigure.settings;

import dev.coppice.spi.InvalidSettingException;
import dev.coppice.spi.Setting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PlaceholdersResolver;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;

/** Binds the properties so that YAML, a properties file and the environment give the same result, as people type. */
public final class SettingsBinder {

    static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of("coppice");

    private SettingsBinder() {}

    public static Settings bind(Environment environment) {
        List<ConfigurationPropertySource> sources = new ArrayList<>();
        LimitKeys limits = new LimitKeys();
        ListenerKeys listeners = new ListenerKeys();
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            if (source instanceof IterableConfigurationPropertySource listed) {
                listed.stream().filter(ROOT::isAncestorOf).forEach(name -> {
                    if (!limits.take(listed, name) && !listeners.take(name)) {
                        KnownKeys.check(listed, name, environment);
                    }
                });
            }
            sources.add(source.filter(name -> !LimitKeys.covers(name)));
        }
        sources.add(limits.asSource());
        return explained(() -> bind(binder(environment, sources), listeners, isTunable(environment)));
    }

    /** An empty value converts to null, and leaves the default. */
    private static Settings bind(Binder binder, ListenerKeys listeners, boolean tunable) {
        Map<String, Object> given = new HashMap<>();
        for (Setting<?> setting : IntegrationSettings.all()) {
            if (!IntegrationSettings.isPerEntry(setting)) {
                binder.bind(setting.name(), setting.type()).ifBound(value -> given.put(setting.name(), value));
            }
        }
        given.values().removeIf(""::equals);
        return new Settings(
                Map.copyOf(given),
                binder.bind("coppice.limits", Bindable.mapOf(String.class, LimitProperties.class)).orElseGet(Map::of),
                binder.bind("coppice.web.paths", Bindable.listOf(PathProperties.class)).orElseGet(List::of),
                listeners.bind(binder),
                new SheddingSwitch(Boolean.TRUE.equals(given.get(IntegrationSettings.SHEDDING.name())), tunable));
    }

    /** Whether the property itself grants access to {@code runtimetuning}. A default for all endpoints does not. */
    public static boolean isTunable(Environment environment) {
        String access = environment.getProperty("management.endpoint.runtimetuning.access", "").strip();
        return !access.isEmpty() && !access.equalsIgnoreCase("none");
    }

    /** Whether a limit has {@code fleet-permits}, for a condition. It binds nothing unless such a key is there. */
    public static boolean sharesALimit(Environment environment) {
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            if (source instanceof IterableConfigurationPropertySource listed && listed.stream().anyMatch(
                    name -> ROOT.isAncestorOf(name) && KnownKeys.canonical(name.toString()).endsWith("fleetpermits"))) {
                return !bind(environment).fleetPermits().isEmpty();
            }
        }
        return false;
    }

    /** Reads one switch, for a condition. */
    public static boolean isOn(Environment environment, String property, boolean byDefault) {
        Binder binder = binder(environment, ConfigurationPropertySources.get(environment));
        return explained(() -> binder.bind(property, Boolean.class).orElseGet(() -> byDefault));
    }

    private static Binder binder(Environment environment, Iterable<ConfigurationPropertySource> sources) {
        PlaceholdersResolver placeholders = new PropertySourcesPlaceholdersResolver(environment);
        return new Binder(sources, value -> {
            Object resolved = placeholders.resolvePlaceholders(value);
            return resolved instanceof CharSequence || resolved instanceof Number
                    ? resolved.toString().strip() : resolved;
        }, Values.lenient());
    }

    private static <T> T explained(Supplier<T> binding) {
        try {
            return binding.get();
        } catch (BindException failure) {
            ConfigurationProperty property = failure.getProperty();
            String value = property == null ? "not usable" : "'" + property.getValue() + "'";
            String name = failure.getName().toString().replaceFirst("^coppice\\.limits\\[(.*)]", "coppice.limits.$1");
            throw new InvalidSettingException(name + " is " + value + ".",
                    "Set it to " + Values.expectation(failure.getTarget().getBoxedType().toClass()) + ".");
        }
    }
}
