package dev.coppice.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.CommandLineOptions;

/** Runs the JMH suite, with any of JMH's options, and prints the best peer's time over ours. */
public final class Ratios {
    private static final List<String> OURS = List.of("coppice", "jdk");

    private Ratios() {}

    public static void main(String[] args) throws Exception {
        Map<String, Map<String, Result<?>>> rows = new TreeMap<>();
        for (RunResult run : new Runner(new CommandLineOptions(args)).run()) {
            if (run.getParams().getParam("contender") instanceof String contender) {
                rows.computeIfAbsent(run.getParams().getBenchmark(), _ -> new HashMap<>())
                        .put(contender, run.getPrimaryResult());
            }
        }
        System.out.println("\n| Workload | Best peer | Its time | Goal | On `coppice` | On `jdk` |");
        System.out.println("|---|---|---|---|---|---|");
        for (Map.Entry<String, Map<String, Result<?>>> row : rows.entrySet()) {
            print(rowOf(row.getKey()), row.getValue());
        }
    }

    private static Row rowOf(String benchmark) throws ReflectiveOperationException {
        int dot = benchmark.lastIndexOf('.');
        return requireNonNull(Class.forName(benchmark.substring(0, dot)).getMethod(benchmark.substring(dot + 1))
                .getAnnotation(Row.class));
    }

    private static void print(Row row, Map<String, Result<?>> results) {
        results.entrySet().stream().filter(each -> !OURS.contains(each.getKey()))
                .min(Comparator.comparingDouble(each -> each.getValue().getScore()))
                .ifPresent(peer -> System.out.printf(Locale.ROOT, "| %s | %s | %,.2f µs | %s | %s | %s |%n",
                        row.name(), peer.getKey(), peer.getValue().getScore(), row.goal() == 0 ? "" : row.goal(),
                        ratio(peer.getValue(), results.get("coppice")), ratio(peer.getValue(), results.get("jdk"))));
    }

    /** The relative errors of the two times, which are JMH's 99.9% intervals, add in quadrature. */
    private static String ratio(Result<?> peer, @Nullable Result<?> ours) {
        if (ours == null) {
            return "";
        }
        double ratio = peer.getScore() / ours.getScore();
        double error = Math.hypot(peer.getScoreError() / peer.getScore(), ours.getScoreError() / ours.getScore());
        return String.format(Locale.ROOT, "%.2f ± %.2f", ratio, ratio * error);
    }
}
