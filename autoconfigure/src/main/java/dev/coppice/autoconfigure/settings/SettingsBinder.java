package dev.coppice.autoconfigure.settings;

import dev.coppice.spi.InvalidSettingException;
import dev.coppice.spi.Setting;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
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
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.convert.support.GenericConversionService;
import org.springframework.core.env.Environment;

/** Binds the properties so that YAML, a properties file and the environment give the same result, as people type. */
public final class SettingsBinder {

    static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of("coppice");

    private static final Pattern AMOUNT = Pattern.compile("(\\d+(?:\\.\\d+)?)\\s*(ns|us|ms|s|m|h|d)?");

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
        return explained(() -> bind(binder(environment, sources), listeners));
    }

    /** An empty value converts to null, and leaves the default. */
    private static Settings bind(Binder binder, ListenerKeys listeners) {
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
                listeners.bind(binder));
    }

    /** Reads one switch, for a condition. */
    public static boolean isOn(Environment environment, String property, boolean byDefault) {
        Binder binder = binder(environment, ConfigurationPropertySources.get(environment));
        return explained(() -> binder.bind(property, Boolean.class).orElseGet(() -> byDefault));
    }

    @SuppressWarnings("NullAway") // A converter may answer null, which leaves the default; addConverter omits that.
    private static Binder binder(Environment environment, Iterable<ConfigurationPropertySource> sources) {
        PlaceholdersResolver placeholders = new PropertySourcesPlaceholdersResolver(environment);
        GenericConversionService lenient = new GenericConversionService();
        lenient.addConverter(String.class, Duration.class, SettingsBinder::duration);
        // YAML reads 50_000 as a number. A number with a fraction is a mistake, and must not be rounded.
        lenient.addConverter(String.class, Integer.class,
                text -> text.isEmpty() ? null : Integer.valueOf(text.replace("_", "")));
        return new Binder(sources, value -> {
            Object resolved = placeholders.resolvePlaceholders(value);
            return resolved instanceof CharSequence || resolved instanceof Number
                    ? resolved.toString().strip() : resolved;
        }, lenient);
    }

    /** Boot's formats, and also "1.5s" and "250 ms". */
    private static @Nullable Duration duration(String text) {
        Matcher amount = AMOUNT.matcher(text.replace("_", "").toLowerCase(Locale.ROOT));
        if (!amount.matches()) {
            return text.isEmpty() ? null : DurationStyle.detectAndParse(text);
        }
        Duration unit = DurationStyle.SIMPLE.parse("1" + Objects.requireNonNullElse(amount.group(2), "ms"));
        return Duration.ofNanos(new BigDecimal(amount.group(1)).multiply(BigDecimal.valueOf(unit.toNanos()))
                .toBigInteger().longValueExact());
    }

    private static <T> T explained(Supplier<T> binding) {
        try {
            return binding.get();
        } catch (BindException failure) {
            ConfigurationProperty property = failure.getProperty();
            String value = property == null ? "not usable" : "'" + property.getValue() + "'";
            String name = failure.getName().toString().replaceFirst("^coppice\\.limits\\[(.*)]", "coppice.limits.$1");
            throw new InvalidSettingException(name + " is " + value + ".",
                    "Set it to " + expectation(failure.getTarget().getBoxedType().toClass()) + ".");
        }
    }

    private static String expectation(Class<?> type) {
        if (type.isEnum()) {
            return "one of " + Arrays.toString(type.getEnumConstants()).toLowerCase(Locale.ROOT);
        }
        return Map.of(
                Duration.class, "a duration such as 250ms, 5s or 2m",
                Integer.class, "a whole number within its range",
                Boolean.class, "true or false").getOrDefault(type, "the settings that belong beneath it");
    }
}
