package dev.coppice.autoconfigure.fleet;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The field {@code fleet} of {@code /actuator/runtime}. */
record FleetState(String replica, boolean connected, Map<String, Limit> limits) {

    /** One limit: this replica's figures as they are now, and the others' as they were listed. */
    record Limit(
            int total, int share, int inUse, int demand, boolean learning, @Nullable Instant listedAt,
            List<Replica> replicas) {}

    /** What one replica has last reported, and the total that it is configured with. */
    record Replica(String name, int share, int inUse, int demand, int fleetPermits) {}
}
