package dev.coppice.autoconfigure.metrics;

import dev.coppice.RootScope;
import dev.coppice.spi.RuntimeListener;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;

/** Counts the roots that may be half done. */
record CutAfterEffectCounters(MeterRegistry registry) implements RuntimeListener {

    CutAfterEffectCounters {
        counter(registry, RootScope.REQUEST); // So that a dashboard has it before the first request.
    }

    @Override
    public void rootKindAdded(String kind) {
        counter(registry, kind); // So that an alert sees the first one as an increase.
    }

    @Override
    public void cutAfterEffect(String kind) {
        counter(registry, kind).increment();
    }

    private static Counter counter(MeterRegistry registry, String kind) {
        return Counter.builder("coppice.roots.cut.after.effect").tag("kind", kind)
                .description("All-or-nothing roots that were cut after an effect").register(registry);
    }
}
