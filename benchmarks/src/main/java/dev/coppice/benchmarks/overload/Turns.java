package dev.coppice.benchmarks.overload;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Lets services that are not overloaded take turns on each route. For each, it prints the requests a second under wrk,
 * the microseconds of CPU that one takes then, and the p99 in milliseconds at a fixed rate.
 */
public final class Turns {

    private static final int ROUNDS = 6;
    private static final int SECONDS = 2;
    private static final int WARM_UP_SECONDS = 10;
    private static final Pattern TOTAL =
            Pattern.compile("(\\d+) requests in .*Requests/sec: +([\\d.]+)", Pattern.DOTALL);

    private Turns() {}

    /** Takes routes as {@code path@callers@rate}, where a rate of 0 skips the p99, and services as name:pid:port. */
    public static void main(String[] arguments) throws Exception {
        List<Route> routes = Stream.of(arguments).filter(each -> each.contains("@")).map(Route::of).toList();
        List<Contender> contenders =
                Stream.of(arguments).filter(each -> each.contains(":")).map(Contender::of).toList();
        for (Contender contender : contenders) {
            // The JIT is done once a whole pass has gained little on the one before.
            double before = 0;
            for (double now = warmUp(contender, routes); now > 1.1 * before; now = warmUp(contender, routes)) {
                before = now;
            }
        }
        for (Route route : routes) {
            compare(contenders, route);
        }
    }

    private static double warmUp(Contender contender, List<Route> routes) throws Exception {
        double logs = 0;
        Set<String> paths = new HashSet<>();
        for (Route route : routes.stream().filter(each -> paths.add(each.path)).toList()) {
            logs += Math.log(contender.flood(route, WARM_UP_SECONDS).rate);
        }
        return Math.exp(logs / paths.size());
    }

    private static void compare(List<Contender> contenders, Route route) throws Exception {
        List<Contender> order = new ArrayList<>(contenders);
        Map<Contender, List<double[]>> figures = new LinkedHashMap<>();
        for (int round = 0; round < ROUNDS; round++, Collections.rotate(order, 1)) {
            for (Contender contender : order) {
                Flood flood = contender.flood(route, SECONDS);
                double p99 = route.rate == 0 ? 0 : contender.p99(route.path, route.rate);
                figures.computeIfAbsent(contender, _ -> new ArrayList<>())
                        .add(new double[] {flood.rate, flood.cpuMicros, p99});
            }
        }
        figures.forEach((contender, rounds) -> System.out.printf(Locale.ROOT,
                "%s\t%s, %d callers\t%.1f\t%.2f\t%.3f%n",
                contender.name, route.path, route.callers, median(rounds, 0), median(rounds, 1), median(rounds, 2)));
    }

    private static double median(List<double[]> rounds, int figure) {
        double[] sorted = rounds.stream().mapToDouble(round -> round[figure]).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    private record Route(String path, int callers, double rate) {

        static Route of(String argument) {
            String[] parts = argument.split("@", 3);
            return new Route(parts[0], Integer.parseInt(parts[1]), Double.parseDouble(parts[2]));
        }
    }

    private record Flood(double rate, double cpuMicros) {}

    private record Contender(String name, ProcessHandle process, int port) {

        static Contender of(String argument) {
            String[] parts = argument.split(":", 3);
            return new Contender(
                    parts[0], ProcessHandle.of(Long.parseLong(parts[1])).orElseThrow(), Integer.parseInt(parts[2]));
        }

        Flood flood(Route route, int seconds) throws IOException, InterruptedException {
            long before = cpuNanos();
            Process wrk = new ProcessBuilder("wrk", "-t1", "-c" + route.callers, "-d" + seconds + "s",
                    "http://127.0.0.1:" + port + route.path).redirectErrorStream(true).start();
            String report = wrk.inputReader().readAllAsString();
            Matcher total = TOTAL.matcher(report);
            if (wrk.waitFor() != 0 || report.contains("Non-2xx") || !total.find()) {
                throw new IllegalStateException(name + " failed on " + route.path + ":\n" + report);
            }
            return new Flood(
                    Double.parseDouble(total.group(2)), (cpuNanos() - before) / 1e3 / Long.parseLong(total.group(1)));
        }

        private long cpuNanos() {
            return process.info().totalCpuDuration().orElseThrow().toNanos();
        }

        double p99(String path, double rate) {
            Traffic traffic = new Traffic(path, rate).patient();
            try (Client client = new Client(port)) {
                Traffic.send(client, 0.25, SECONDS, traffic);
            }
            if (traffic.unserved() > 0) {
                throw new IllegalStateException(name + " left " + traffic.unserved() + " unserved on " + path + ".");
            }
            return traffic.p99();
        }
    }
}
