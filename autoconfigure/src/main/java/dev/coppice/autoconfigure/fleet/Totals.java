package dev.coppice.autoconfigure.fleet;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The {@link FleetTotals}. A change goes to Redis with the member's next call. The clock is the member's. */
record Totals(Member member, LongSupplier clock) implements FleetTotals {

    @Override
    public List<Total> list() {
        return member.limits().stream().map(limit -> member.with(limit, this::of)).toList();
    }

    private Total of(Lease lease) {
        return switch (lease.override()) {
            case null -> new Total(lease.name, lease.state().total(), lease.configuredTotal, null, null);
            case TotalOverride.Asked asked -> {
                Instant at = Instant.now().minusMillis(asked.age(clock.getAsLong()));
                yield new Total(lease.name, asked.total(), lease.configuredTotal, at,
                        asked.lasts() == 0 ? null : at.plusMillis(asked.lasts()));
            }
            case TotalOverride.Dated(int total, long at, long ends) -> new Total(lease.name, total,
                    lease.configuredTotal, Instant.ofEpochMilli(at), ends == 0 ? null : Instant.ofEpochMilli(ends));
        };
    }

    @Override
    public void override(String limit, int total, @Nullable Duration lifetime) {
        long lasts = lifetime == null ? 0 : lifetime.toMillis();
        member.override(limit, new TotalOverride.Asked(total, lasts, clock.getAsLong()));
    }

    @Override
    public void revert(String limit) {
        override(limit, 0, null);
    }
}
