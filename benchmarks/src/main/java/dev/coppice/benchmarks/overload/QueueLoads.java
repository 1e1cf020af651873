package dev.coppice.benchmarks.overload;

import java.util.Set;
import java.util.stream.Stream;

/** The loads that queue outside a named limit, and those that could all be served. Their routes have deadlines. */
final class QueueLoads {
    static final Set<String> NAMES = Set.of("host", "executor", "future", "async", "semaphore", "semaphore-post",
            "lock", "monitor", "other-pool", "heap", "long-get", "long-post", "remote-post", "cache-hits",
            "host-cache-hits", "quick-beside-slow", "beside-a-job", "long-burst", "only-slow", "varied", "probe");

    private static final int WARM_UP = 3;
    private static final int ONSET = 3;
    private static final int FLOOD = 15;

    private final Client client;

    QueueLoads(Client client) {
        this.client = client;
    }

    String run(String load) {
        return switch (load) {
            case "host", "async", "other-pool" -> flood("/" + load, 50, 200);
            case "lock", "monitor" -> flood("/" + load, 100, 10);
            case "semaphore-post" -> flood("POST /semaphore", 50, 100);
            case "long-get" -> flood("/db/long/1250", 8, 1250);
            case "long-post" -> flood("POST /db/long/1250", 8, 1250);
            case "remote-post" -> flood("POST /remote", 200, 100);
            case "cache-hits" -> served(new Traffic("/db/cached?hit=true", 30),
                    new Traffic("/db/cached?hit=false", 30), new Traffic("/db/100", 400));
            case "host-cache-hits" -> served(new Traffic("/host?hit=true", 50), new Traffic("/host", 200));
            case "quick-beside-slow" -> served(new Traffic("/db/10", 100), new Traffic("/db/report/1000", 20));
            case "beside-a-job" -> besideAJob();
            case "long-burst" -> served(new Traffic("/db/burst/100", 0.2).inBurstsOf(300));
            case "only-slow" -> served(new Traffic("/slow/1500", 100).between(5, FLOOD),
                    new Traffic("/slow/100", 100).between(0, 5));
            case "varied" -> served(new Traffic("/slow/1500", 60), new Traffic("/slow/150", 60),
                    new Traffic("/slow/15", 60));
            case "probe" -> probe();
            default -> flood("/" + load, 50, 100);
        };
    }

    /** Four times the capacity, beside a route that needs none of it, and then a quarter. */
    private String flood(String path, double capacity, int unloadedMillis) {
        int inTime = Math.max(1000, 2 * unloadedMillis);
        Traffic.send(client, 0, WARM_UP, new Traffic(path, capacity / 4).patient());
        Traffic flood = new Traffic(path, 4 * capacity).givingUpAfter(inTime);
        Traffic free = new Traffic("/free", 50).countedWhole();
        Traffic after = new Traffic(path, capacity / 4).givingUpAfter(inTime).between(FLOOD + 1, FLOOD + 3);
        Traffic.send(client, ONSET, FLOOD + 3, flood.between(0, FLOOD), free, after);
        return "%.0f%%; other route %.1f%%; afterwards %.0f%%"
                .formatted(100 * flood.goodput() / capacity, free.percentServed(), after.percentServed());
    }

    private String served(Traffic servable, Traffic... others) {
        Traffic.send(client, 0, FLOOD,
                Stream.concat(Stream.of(servable.patient()), Stream.of(others)).toArray(Traffic[]::new));
        return "%.1f%%".formatted(servable.percentServed());
    }

    /** One connection would make five queries a second for the job. */
    private String besideAJob() {
        client.send("/job/" + FLOOD, "big", 1000);
        String served = served(new Traffic("/db/20", 70));
        return served + (client.send("/job/made/" + 5 * FLOOD, "big", 1000) == 200 ? "" : "; the job starved");
    }

    private String probe() {
        Traffic health = new Traffic("/actuator/health", 4).patient();
        Traffic.send(client, 0, 5, health, new Traffic("/db/500", 80));
        return Math.round(health.worst()) + " ms";
    }
}
