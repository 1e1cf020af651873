package dev.coppice.autoconfigure.retry;

import dev.coppice.Priority;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Client-side throttling: a host that refuses most calls is sent about twice what it accepts, by priority. Only a flow
 * whose last two calls it refused is held to that. So one endpoint's or tenant's refusals cost the others nothing,
 * and the first call that succeeds ends it. Its {@link Downstream} guards it.
 */
final class ClientThrottle {

    private static final double HEADROOM = 2;
    /** So many recent refusals may be chance. */
    private static final double TOLERATED = 10;
    private static final double MEMORY = TimeUnit.SECONDS.toNanos(2);
    private static final long PROBE_INTERVAL = TimeUnit.MILLISECONDS.toNanos(500);
    private static final int MAX_FLOWS = 256;

    private final SequencedMap<Flow, Refused> refused = new LinkedHashMap<>();
    /** Calls count when they end, so that slow ones do not look refused. */
    private double critical;
    private double normal;
    private double sheddable;
    private double accepted;
    private long agedAt;

    ClientThrottle(long now) {
        this.agedAt = now;
    }

    /** Returns null, or the refusal that a call gets without being sent. {@code chance} is random, from 0 to 1. */
    @Nullable Refused refuse(Priority priority, Supplier<Flow> flows, double chance, long now) {
        age(now);
        double room = HEADROOM * accepted + TOLERATED - critical;
        if (priority == Priority.CRITICAL
                || (priority == Priority.NORMAL ? chance * normal < room : chance * sheddable < room - normal)) {
            return null;
        }
        Flow flow = flows.get();
        if (!(refused.get(flow) instanceof Refused last)) {
            return null;
        }
        if (now - last.probeAt >= 0) {
            refused.put(flow, new Refused(last.status, last.retryAfter, now + PROBE_INTERVAL));
            return null;
        }
        count(priority);
        return last;
    }

    /** Returns true if over a quarter of recent calls were refused, which is no passing fault. */
    boolean isHostOverloaded(long now) {
        age(now);
        return critical + normal + sheddable - accepted > TOLERATED + accepted / 3;
    }

    void noteAnswer(Priority priority, Supplier<Flow> flows, @Nullable Failure failure, long now) {
        age(now);
        count(priority);
        if (failure != null && failure.refusal() instanceof String status) {
            Flow flow = flows.get();
            refused.putLast(flow,
                    new Refused(status, failure.retryAfter(), refused.containsKey(flow) ? now + PROBE_INTERVAL : now));
            if (refused.size() > MAX_FLOWS) {
                refused.pollFirstEntry();
            }
            return;
        }
        accepted++;
        if (!refused.isEmpty()) {
            refused.remove(flows.get());
        }
    }

    private void count(Priority priority) {
        switch (priority) {
            case CRITICAL -> critical++;
            case NORMAL -> normal++;
            case SHEDDABLE -> sheddable++;
        }
    }

    private void age(long now) {
        double kept = Math.exp((agedAt - now) / MEMORY);
        agedAt = now;
        critical *= kept;
        normal *= kept;
        sheddable *= kept;
        accepted *= kept;
    }

    /** A flow's last refusal. After a single one, a probe is due at once. */
    record Refused(String status, Duration retryAfter, long probeAt) {}

    /** The calls that a host is likely to treat alike. */
    record Flow(String endpoint, Priority priority, @Nullable String tenant) {}
}
