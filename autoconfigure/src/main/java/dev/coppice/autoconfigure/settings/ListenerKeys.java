package dev.coppice.autoconfigure.settings;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;

/** Gathers the timeouts of single listeners. An id may have dots in it, or come from an environment variable. */
final class ListenerKeys {

    private static final ConfigurationPropertyName.Form ORIGINAL = ConfigurationPropertyName.Form.ORIGINAL;
    /** After {@code coppice.kafka.listeners}, or another broker's. */
    private static final int ID_STARTS = 3;

    private final Map<String, ConfigurationPropertyName> keys = new HashMap<>();

    /** Takes {@code name} if it is one of them. Call it for the sources in their order of precedence. */
    boolean take(ConfigurationPropertyName name) {
        int last = name.getNumberOfElements() - 1;
        if (last <= ID_STARTS) {
            return false;
        }
        String declared = name.chop(ID_STARTS) + ".*." + name.subName(last);
        if (IntegrationSettings.BROKERS.stream().noneMatch(broker -> broker.ofOne().name().equals(declared))) {
            return false;
        }
        keys.putIfAbsent(KnownKeys.canonical(name.toString()), name);
        return true;
    }

    List<Settings.ListenerTimeout> bind(Binder binder) {
        List<Settings.ListenerTimeout> timeouts = new ArrayList<>();
        for (ConfigurationPropertyName key : keys.values()) {
            String id = IntStream.range(ID_STARTS, key.getNumberOfElements() - 1)
                    .mapToObj(index -> key.getElement(index, ORIGINAL)).collect(Collectors.joining("."));
            binder.bind(key, Bindable.of(Duration.class)).ifBound(timeout -> timeouts.add(new Settings.ListenerTimeout(
                    key.getElement(1, ConfigurationPropertyName.Form.UNIFORM), id, timeout)));
        }
        return List.copyOf(timeouts);
    }
}
