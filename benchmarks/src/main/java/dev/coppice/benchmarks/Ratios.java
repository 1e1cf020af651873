package dev.coppice.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.util.ListStatistics;

/**
 * Runs the JMH suite, with any of JMH's options, and prints the best peer's time over ours. Most noise is between JVMs
 * and over time. So the suite is run in several passes, in each of which a row's contenders follow one another.
 */
public final class Ratios {

    private static final List<String> OURS = List.of("coppice", "jdk");
    private static final int PASSES = Integer.parseInt(System.getenv().getOrDefault("FORKS", "8"));

    private Ratios() {}

    public static void main(String[] args) throws Exception {
        Map<String, Map<String, List<Double>>> rows = new TreeMap<>();
        for (int pass = 0; pass < PASSES; pass++) {
            for (RunResult run : new Runner(new CommandLineOptions(args)).run()) {
                if (run.getParams().getParam("contender") instanceof String contender) {
                    rows.computeIfAbsent(run.getParams().getBenchmark(), _ -> new HashMap<>())
                            .computeIfAbsent(contender, _ -> new ArrayList<>()).add(run.getPrimaryResult().getScore());
                }
            }
        }
        System.out.println("\n| Workload | Best peer | Its time | On `jdk` | On `coppice` |");
        System.out.println("|---|---|---|---|---|");
        for (Map.Entry<String, Map<String, List<Double>>> row : rows.entrySet()) {
            print(rowOf(row.getKey()), row.getValue());
        }
    }

    private static Row rowOf(String benchmark) throws ReflectiveOperationException {
        int dot = benchmark.lastIndexOf('.');
        return requireNonNull(Class.forName(benchmark.substring(0, dot)).getMethod(benchmark.substring(dot + 1))
                .getAnnotation(Row.class));
    }

    private static void print(Row row, Map<String, List<Double>> times) {
        times.entrySet().stream().filter(each -> !OURS.contains(each.getKey()))
                .sorted(Comparator.comparingDouble(each -> geometricMean(each.getValue())))
                .limit(row.eachPeer() ? times.size() : 1)
                .forEach(peer -> System.out.printf(Locale.ROOT, "| %s | %s | %,.2f µs | %s | %s |%n",
                        row.name(), peer.getKey(), geometricMean(peer.getValue()),
                        ratio(peer.getValue(), times.get("jdk")), ratio(peer.getValue(), times.get("coppice"))));
    }

    private static double geometricMean(List<Double> values) {
        return Math.exp(values.stream().mapToDouble(Math::log).average().orElseThrow());
    }

    /** The geometric mean of the passes' ratios, with half the width of its 95% interval. */
    private static String ratio(List<Double> peer, @Nullable List<Double> ours) {
        if (ours == null) {
            return "";
        }
        ListStatistics logs = new ListStatistics();
        for (int pass = 0; pass < PASSES; pass++) {
            logs.addValue(Math.log(peer.get(pass) / ours.get(pass)));
        }
        double ratio = Math.exp(logs.getMean());
        return String.format(Locale.ROOT, "%.2f ± %.2f", ratio, ratio * Math.sinh(logs.getMeanErrorAt(0.95)));
    }
}
