package dev.coppice.benchmarks.overload;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * Puts one load on the service at a port, and prints what came of it. The database serves 100 queries of 100 ms a
 * second, and each processor 50 requests of 20 ms.
 */
public final class Loads {

    private static final String DB = "/db/100";
    private static final String CPU = "/cpu/20";
    private static final double CPU_CAPACITY = 50.0 * Runtime.getRuntime().availableProcessors();
    /** A flood lasts for this many seconds, and is judged from the second figure on. */
    private static final int FLOOD = 12;
    private static final int ONSET = 2;
    private static final int MOST_RECOVERY = 5;

    private final Client client;

    private Loads(Client client) {
        this.client = client;
    }

    /** Takes the port and the name of a load, or a path and a rate such as {@code /products/1@400}. */
    public static void main(String[] arguments) {
        try (Client client = new Client(Integer.parseInt(arguments[0]))) {
            System.out.println(new Loads(client).run(arguments[1]));
        }
    }

    private String run(String load) {
        return switch (load) {
            case "warm-up" -> healthy(12, new Traffic("/db/5", 100), new Traffic("/cpu/1", 100),
                    new Traffic("/free", 200), new Traffic("/actuator/health/liveness", 20), new Traffic("/page", 3),
                    new Traffic("/remote", 20));
            case "cold-start" -> healthy(10, new Traffic(DB, 75), new Traffic("/free", 150));
            case "healthy-db" -> healthy(30, new Traffic(DB, 75));
            case "healthy-cpu" -> healthy(30, new Traffic(CPU, 0.75 * CPU_CAPACITY));
            case "slow-among-quick" -> healthy(20, new Traffic("/db/5", 400), new Traffic("/db/report/2000", 2.5));
            case "bursts" -> healthy(20, new Traffic(DB, 0.5).inBurstsOf(100));
            case "cpu" -> cpu();
            case "other-route-db" -> beside(new Traffic("/free", 100), new Traffic(DB, 400));
            case "other-route-cpu" -> beside(new Traffic("/free", 100), new Traffic(CPU, 3 * CPU_CAPACITY));
            case "critical-db" -> beside(new Traffic("/db/checkout/100", 20), new Traffic(DB, 400));
            case "critical-cpu" ->
                    beside(new Traffic("/cpu/checkout/20", CPU_CAPACITY / 5), new Traffic(CPU, 3 * CPU_CAPACITY));
            case "small-tenant" -> beside(new Traffic(DB, 20).of("small"), new Traffic(DB, 400));
            case "pages" -> flood(new Traffic("/page", 200), ONSET);
            case "downstream" -> flood(new Traffic("/remote", 800), 5);
            case String named when QueueLoads.NAMES.contains(named) -> new QueueLoads(client).run(named);
            case String named when named.startsWith("chain") -> new ChainLoads(client).run(named);
            case String given when given.startsWith("/") -> {
                String[] pathAndRate = given.split("@", 2);
                yield flood(new Traffic(pathAndRate[0], Double.parseDouble(pathAndRate[1])), 5);
            }
            default -> {
                Traffic queries = new Traffic(DB, Integer.parseInt(load.substring("db-".length())));
                yield flood(queries, ONSET) + recovery(DB, 100);
            }
        };
    }

    private String healthy(int seconds, Traffic... traffic) {
        Stream.of(traffic).forEach(Traffic::patient);
        Traffic.send(client, 0, seconds, traffic);
        return Stream.of(traffic).mapToLong(Traffic::unserved).sum() + " of "
                + Stream.of(traffic).mapToLong(Traffic::sent).sum();
    }

    private String flood(Traffic flood, int onset) {
        Traffic.send(client, onset, onset + FLOOD - ONSET, flood);
        return served(flood);
    }

    private static String served(Traffic traffic) {
        return Math.round(traffic.goodput()) + "/s"
                + (Double.isNaN(traffic.p99()) ? "" : ", " + Math.round(traffic.p99()) + " ms");
    }

    private String cpu() {
        Traffic flood = new Traffic(CPU, 3 * CPU_CAPACITY);
        Traffic health = new Traffic("/actuator/health/liveness", 10);
        Traffic.send(client, ONSET, FLOOD, flood, health);
        return served(flood) + recovery(CPU, 20) + "; health "
                + (health.unserved() > 0 ? "failed" : Math.round(health.worst()) + " ms");
    }

    private String beside(Traffic bystander, Traffic flood) {
        Traffic.send(client, ONSET, FLOOD, bystander, flood);
        return "%.1f%%; flood %.0f/s".formatted(bystander.percentServed(), flood.goodput());
    }

    /** How long after the flood's last answer a request first takes under twice its unloaded time. */
    private String recovery(String path, int unloadedMillis) {
        long start = System.nanoTime();
        for (double at = 0; at < MOST_RECOVERY; at = (System.nanoTime() - start) / 1e9) {
            if (client.send(path, "big", 2 * unloadedMillis) == 200) {
                return ", %.1f s".formatted(at);
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
        }
        return ", over " + MOST_RECOVERY + " s";
    }
}
