package dev.coppice.autoconfigure.metrics;

import dev.coppice.spi.RuntimeListener;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;

/** Counts the roots that may be half done. */
record CutAfterEffectCounters(MeterRegistry registry) implements RuntimeListener {

    @Override
    public void rootKindAdded(String kind) {
        counter(kind); // So that an alert sees the first one as an increase.
    }

    @Override
    public void cutAfterEffect(String kind) {
        counter(kind).increment();
    }

    private Counter counter(String kind) {
        return Counter.builder("coppice.roots.cut.after.effect").tag("kind", kind)
                .description("All-or-nothing roots that were cut after an effect").register(registry);
    }
}
