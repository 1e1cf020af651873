package dev.coppice.benchmarks.overload;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Loads on the first of three services in a row, whose last serves 20 queries of 100 ms a second. */
final class ChainLoads {

    private static final String QUERY = "/chain/100";
    private static final int ONSET = 5;
    private static final int FLOOD = 30;
    private static final int OUTAGE = 10;

    private final Client client;

    ChainLoads(Client client) {
        this.client = client;
    }

    String run(String load) {
        return switch (load) {
            case "chain-warm-up" -> faults(0, 100, 20);
            case "chain" -> flood("");
            case "chain-post" -> flood("POST ");
            case "chain-faults-1" -> faults(0.05, 1, 60);
            case "chain-faults-500" -> {
                faults(0, 250, 30); // Three services that are still compiling have no room for that on two cores.
                yield faults(0.05, 500, 20);
            }
            case "chain-down" -> outage(502);
            case "chain-unavailable" -> outage(503);
            default -> throw new IllegalArgumentException("There is no load named " + load + ".");
        };
    }

    private String flood(String method) {
        Traffic[] all = {new Traffic(method + QUERY, 50), new Traffic(method + "/chain/checkout/100", 5),
            new Traffic(method + QUERY, 5).of("small")};
        failAtTheLast(0, 0);
        Traffic.send(client, ONSET, ONSET + FLOOD, all);
        return "%.2f×; %.1f/s; critical %.1f%%; small tenant %.1f%%; %.0f%% of the rest got 503".formatted(
                failAtTheLast(0, 0) / (double) total(all, Traffic::sentInAll),
                Stream.of(all).mapToDouble(Traffic::goodput).sum(), all[1].percentServed(), all[2].percentServed(),
                100.0 * total(all, Traffic::refused) / total(all, Traffic::unserved));
    }

    private static long total(Traffic[] all, ToLongFunction<Traffic> count) {
        return Stream.of(all).mapToLong(count).sum();
    }

    private String faults(double part, double rate, int seconds) {
        Traffic traffic = new Traffic("/chain/0", rate).patient();
        failAtTheLast(part, 503);
        Traffic.send(client, 0, seconds, traffic);
        failAtTheLast(0, 0);
        return traffic.unserved() + " of " + traffic.sent();
    }

    /** What is sent from 2 s after its return on should all be served. */
    private String outage(int status) {
        Traffic before = new Traffic("/chain/5", 60);
        Traffic during = new Traffic("/chain/5", 60).patient();
        Traffic after = new Traffic("/chain/5", 60);
        Traffic.send(client, 0, ONSET, before);
        failAtTheLast(1, status);
        Traffic.send(client, 0, OUTAGE, during);
        long arrivals = failAtTheLast(0, 0);
        Traffic.send(client, 2, ONSET, after);
        return "%.2f×; then %.0f%%".formatted(arrivals / (double) during.sent(), after.percentServed());
    }

    /** Returns how many requests have arrived at the service in the variable LAST, since this was last called. */
    private static long failAtTheLast(double part, int status) {
        try (InputStream answer =
                URI.create(System.getenv("LAST") + "/fail/" + part + "/" + status).toURL().openStream()) {
            return Long.parseLong(new String(answer.readAllBytes(), US_ASCII));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
