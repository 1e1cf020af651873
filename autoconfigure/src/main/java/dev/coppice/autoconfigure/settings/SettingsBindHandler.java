package dev.coppice.autoconfigure.settings;

import dev.coppice.spi.Setting;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Bindable.BindRestriction;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/**
 * Adds to Boot's binding of Coppice's properties, and passes any other class through. It has Boot fetch each value
 * and each map untyped, and makes the declared type of it, so that no converter has to be registered for everybody.
 */
public final class SettingsBindHandler extends AbstractBindHandler {

    private final BindHandler parent;
    private final Environment environment;
    /** The targets that Boot is fetching untyped. */
    private final Map<ConfigurationPropertyName, Bindable<?>> declared = new HashMap<>();
    private boolean ours;

    /** Boot makes a handler for each bean that it binds. */
    public SettingsBindHandler(BindHandler parent, Environment environment) {
        super(parent);
        this.parent = parent;
        this.environment = environment;
    }

    @Override
    @SuppressWarnings("unchecked") // onSuccess returns the declared type.
    public <T> @Nullable Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
        Class<?> type = target.getBoxedType().toClass();
        ours |= type == CoppiceProperties.class || type == IntegrationSwitches.class;
        if (type == CoppiceProperties.class) {
            UnknownKeys.check(name, context.getSources());
        }
        if (ours && type.isRecord()) {
            return super.onStart(name, target.withBindRestrictions(BindRestriction.NO_DIRECT_PROPERTY), context);
        }
        boolean isEntries = ours && type == Map.class && entryOf(target).isRecord();
        if (isEntries || (ours && Comparable.class.isAssignableFrom(type))) {
            declared.put(name, target);
            return (Bindable<T>) (isEntries ? Bindable.mapOf(String.class, Object.class) : Bindable.of(Object.class));
        }
        return super.onStart(name, target, context);
    }

    @Override
    public @Nullable Object onSuccess(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
        Object bound = super.onSuccess(name, target, context, result);
        if (bound == null || !(declared.get(name) instanceof Bindable<?> wanted)) {
            return bound;
        }
        if (wanted.getType().toClass() == Map.class) {
            return new NamedEntries(name, context.getSources()).bind(entryOf(wanted), environment, this);
        }
        String text = bound instanceof Collection<?> items ? StringUtils.collectionToCommaDelimitedString(items)
                : bound.toString();
        return text.isBlank() ? null : Values.parse(settingOf(name, wanted), text);
    }

    @Override
    public Object onCreate(ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
        return parent.onCreate(name, target, context, result);
    }

    private static Class<?> entryOf(Bindable<?> map) {
        return map.getType().getGeneric(1).toClass();
    }

    @SuppressWarnings({"unchecked", "rawtypes"}) // onStart has seen that the type is comparable.
    private static Setting<?> settingOf(ConfigurationPropertyName name, Bindable<?> target) {
        String key = name.toString().replaceFirst("(limits|listeners)\\[(.*)]", "$1.$2");
        return Keys.setting(key, (Class) target.getBoxedType().toClass(), target.getAnnotation(Range.class));
    }
}
