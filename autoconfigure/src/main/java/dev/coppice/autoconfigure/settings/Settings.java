package dev.coppice.autoconfigure.settings;

import dev.coppice.spi.Setting;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What was given under {@code coppice}. A range is checked when its value is read, so an integration that is not in
 * use stops no start-up.
 *
 * @param given the values of the plain settings, by property
 * @param shedding starts as it was given, and is shared by all that sheds
 */
public record Settings(
        Map<String, Object> given, Map<String, LimitProperties> limits, List<PathProperties> paths,
        List<ListenerTimeout> listeners, SheddingSwitch shedding) {

    /** The value that was given or else the default, of a setting that has one. */
    public <T extends Comparable<T>> T get(Setting<T> setting) {
        return find(setting).orElseThrow();
    }

    /** The value that was given, or else the default. */
    public <T extends Comparable<T>> Optional<T> find(Setting<T> setting) {
        return Optional.ofNullable(setting.type().cast(given.getOrDefault(setting.name(), setting.byDefault())))
                .map(setting::check);
    }

    /** The total of each limit that the replicas share. */
    public Map<String, Integer> fleetPermits() {
        Map<String, Integer> totals = new TreeMap<>();
        limits.forEach((name, limit) -> {
            if (limit.fleetPermits() instanceof Integer total) {
                totals.put(name, IntegrationSettings.FLEET_PERMITS.forEntry(name).check(total));
            }
        });
        return totals;
    }

    /** The timeout that was given for one listener. */
    public record ListenerTimeout(String broker, String id, Duration timeout) {

        /** Only letters and digits count, since that is all that an environment variable can spell. */
        public boolean isFor(String listenerId) {
            return KnownKeys.canonical(id).equals(KnownKeys.canonical(listenerId));
        }
    }
}
