package dev.coppice.autoconfigure.fleet;

import dev.coppice.snapshot.Finding;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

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
        long now = System.nanoTime();
        if (!(member.failure() instanceof String failure) || !member.isInOutage(now)) {
            return List.of();
        }
        String shares = member.limits().stream()
                .map(name -> member.with(name, Lease::state).share() + " of '" + name + "'")
                .collect(Collectors.joining(", "));
        return List.of(new Finding(Finding.Type.FLEET_UNREACHABLE, "redis",
                "Redis has renewed no share for " + member.silence(now).toSeconds() + " s, so this replica keeps its "
                        + "permits: " + shares + ". " + failure,
                "Check Redis, the way to it, and spring.data.redis. Until then, shares do not follow the load."));
    }
}
