package dev.coppice.autoconfigure.fleet;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.function.ToIntFunction;

/** This replica's figures for each shared limit. Its use is among the limit's own meters. */
record FleetMeters(Member member) implements MeterBinder {

    @Override
    public void bindTo(MeterRegistry registry) {
        gauges(registry, "permits", "The permits of all replicas together", FleetState.Limit::total);
        gauges(registry, "share", "The permits that this replica has leased", FleetState.Limit::share);
        gauges(registry, "demand", "The permits that this replica could use", FleetState.Limit::demand);
    }

    private void gauges(MeterRegistry registry, String name, String text, ToIntFunction<FleetState.Limit> figure) {
        for (String limit : member.limits()) {
            Gauge.builder("coppice.fleet." + name, () -> figure.applyAsInt(member.with(limit, Lease::state)))
                    .description(text).tag("limit", limit).register(registry);
        }
    }
}
