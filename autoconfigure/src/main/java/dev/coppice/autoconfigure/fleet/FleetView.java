package dev.coppice.autoconfigure.fleet;

import dev.coppice.snapshot.Finding;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the endpoint shows of the fleet. It asks Redis for nothing. */
record FleetView(Member member) {

    FleetState state() {
        Map<String, FleetState.Limit> limits = new TreeMap<>();
        member.limits().forEach(name -> limits.put(name, member.with(name, lease -> {
            lease.watch();
            return lease.state();
        })));
        return new FleetState(member.name(), member.failure() == null, limits);
    }

    List<Finding> findings() {
        return Stream.concat(outage().stream(), member.limits().stream().flatMap(name -> eviction(name).stream()))
                .toList();
    }

    private Optional<Finding> eviction(String limit) {
        return member.with(limit, lease -> lease.evictions() == 0 ? Optional.empty() : Optional.of(new Finding(
                Finding.Type.FLEET_KEY_EVICTED, limit,
                "Redis has lost the key " + lease.key + " " + lease.evictions() + " times in the last minute, as when "
                        + "a full cache evicts keys. This replica keeps its " + lease.state().share() + " permits. "
                        + "Shares follow the load again 10 s after the last loss.",
                "The key now expires late, so volatile-ttl spares it. If this lasts, see evicted_keys in Redis's INFO: "
                        + "raise maxmemory, change maxmemory-policy, or use a Redis that is not a cache.")));
    }

    private Optional<Finding> outage() {
        long now = System.nanoTime();
        if (!(member.failure() instanceof String failure) || !member.isInOutage(now)) {
            return Optional.empty();
        }
        String shares = member.limits().stream()
                .map(name -> member.with(name, Lease::state).share() + " of '" + name + "'")
                .collect(Collectors.joining(", "));
        return Optional.of(new Finding(Finding.Type.FLEET_UNREACHABLE, "redis",
                "Redis has renewed no share for " + member.silence(now).toSeconds() + " s, so this replica keeps its "
                        + "permits: " + shares + ". " + failure,
                "Check Redis, the network to it, and spring.data.redis. Until then, shares do not follow the load."));
    }
}
