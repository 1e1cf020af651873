package dev.coppice.autoconfigure.fleet;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The totals of the limits that replicas share. A change reaches all of them, and any of them can take it back. */
public interface FleetTotals {

    List<Total> list();

    /** Without a lifetime, it lasts until the replicas that run now have stopped. */
    void override(String limit, int total, @Nullable Duration lifetime);

    void revert(String limit);

    /** The total that applies to a limit. It has an {@code overriddenAt} only if an operator has chosen it. */
    record Total(
            String limit, int permits, int configured, @Nullable Instant overriddenAt, @Nullable Instant expiresAt) {}
}
