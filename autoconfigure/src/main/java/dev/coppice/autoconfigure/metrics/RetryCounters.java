package dev.coppice.autoconfigure.metrics;

import dev.coppice.autoconfigure.retry.Downstreams;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;

/** Counts the retries and hedges to each host. */
record RetryCounters(MeterRegistry registry, NameCap hosts) implements Downstreams.RetryListener {

    private static final String OTHER = "other";

    RetryCounters {
        counter(registry, OTHER, "held"); // So that a dashboard has it before the first retry.
    }

    @Override
    public void onRetry(String host, boolean sent) {
        String name = hosts.admits(host) ? host : OTHER;
        counter(registry, name, "sent").increment(sent ? 1 : 0);
        counter(registry, name, "held").increment(sent ? 0 : 1);
    }

    private static Counter counter(MeterRegistry registry, String host, String outcome) {
        return Counter.builder("coppice.retries").tag("host", host).tag("outcome", outcome)
                .description("Retries and hedges that were sent, or held back").register(registry);
    }
}
