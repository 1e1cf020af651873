package dev.coppice.autoconfigure.tuning;

import dev.coppice.autoconfigure.fleet.FleetTotals;
import dev.coppice.autoconfigure.settings.Keys;
import dev.coppice.autoconfigure.settings.Values;
import dev.coppice.spi.Setting;
import dev.coppice.spi.Tunable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The overrides of {@code fleet-permits}. The fleet keeps them, where {@link Overrides} has this instance's. */
final class SharedOverrides {

    private static final Setting<Integer> FLEET_PERMITS = Keys.setting("coppice.limits.*.fleet-permits", Integer.class);

    private final @Nullable FleetTotals fleet;

    SharedOverrides(@Nullable FleetTotals fleet) {
        this.fleet = fleet;
    }

    private Stream<FleetTotals.Total> totals() {
        return fleet == null ? Stream.empty() : fleet.list().stream();
    }

    private static Setting<Integer> settingOf(FleetTotals.Total total) {
        return FLEET_PERMITS.forEntry(total.limit());
    }

    private FleetTotals.@Nullable Total totalOf(Tunable target) {
        String property = target.prefix() + "." + FLEET_PERMITS.key();
        return totals().filter(total -> settingOf(total).name().equals(property)).findFirst().orElse(null);
    }

    /** Gives a shared limit its total as one more setting, which the limit's own change passes over. */
    Tunable extend(Tunable target) {
        if (!(totalOf(target) instanceof FleetTotals.Total total)) {
            return target;
        }
        List<Setting<?>> settings = new ArrayList<>(target.settings());
        settings.add(settingOf(total));
        return new Tunable(settings, () -> {
            Map<String, Object> values = new HashMap<>(target.values().get());
            values.put(settingOf(total).key(), total.permits());
            return values;
        }, target.change());
    }

    static boolean covers(Setting<?> setting) {
        return setting.key().equals(FLEET_PERMITS.key());
    }

    /** Changes the total, if that is among {@code wanted}. */
    void apply(Tunable target, Map<Setting<?>, Object> wanted, @Nullable Duration lifetime, String who) {
        if (fleet != null && totalOf(target) instanceof FleetTotals.Total total
                && wanted.get(settingOf(total)) instanceof Integer permits) {
            fleet.override(total.limit(), permits, lifetime);
            Overrides.log("'" + who + "' changed " + settingOf(total).name() + " from " + total.permits() + " to "
                    + permits + (lifetime == null ? "" : ", for " + Values.spell(lifetime)) + ", in all replicas.");
        }
    }

    /** It does so even if it knows of no override, since another replica may just have been given one. */
    void revert(Tunable target, List<Setting<?>> settings, String who) {
        if (fleet != null && totalOf(target) instanceof FleetTotals.Total total
                && settings.contains(settingOf(total))) {
            fleet.revert(total.limit());
            Overrides.log("'" + who + "' reverted " + settingOf(total).name() + " in all replicas.");
        }
    }

    List<Overrides.Shown> list() {
        return totals().flatMap(total -> total.overriddenAt() instanceof Instant at
                ? Stream.of(new Overrides.Shown(
                        settingOf(total).name(), total.permits(), total.configured(), "fleet", at, total.expiresAt()))
                : Stream.empty()).toList();
    }
}
