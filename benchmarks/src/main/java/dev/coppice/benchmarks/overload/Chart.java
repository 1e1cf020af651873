package dev.coppice.benchmarks.overload;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Draws goodput against offered load, as SVG, from the lines that {@code benchmarks/overload} has collected. */
public final class Chart {

    private static final Pattern ROW = Pattern.compile("(\\S+)\tdb-(\\d+)\t(\\d+)/s(?:, (\\d+) ms)?.*");
    private static final List<Series> SERIES = List.of(
            new Series("plain", "Plain Boot", "#c0392b", "none"),
            new Series("gradient2", "Netflix Gradient2", "#b9770e", "2 4"),
            new Series("vegas", "Netflix Vegas", "#7d3c98", "8 4"),
            new Series("bulkhead", "Hand-tuned bulkhead", "#2874a6", "8 4 2 4"),
            new Series("tomcat-virtual", "Coppice, one switch", "#1e8449", "none"));

    private Chart() {}

    /** Takes the file of results. */
    public static void main(String[] arguments) throws IOException {
        List<MatchResult> rows = ROW.matcher(Files.readString(Path.of(arguments[0]))).results().toList();
        System.out.print("""
                <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 320" font-family="sans-serif" font-size="13">
                <title>Requests served within a second, against the load offered</title>
                <rect width="760" height="320" fill="white"/>
                <text x="20" y="22" font-weight="bold">Requests served within a second, of a possible 100</text>
                <text x="280" y="308" text-anchor="middle">Requests offered, a second</text>
                <text x="520" y="50">with the p99 at 1,000 offered:</text>
                """);
        for (int served = 0; served <= 100; served += 25) {
            System.out.printf("<path d=\"M60 %1$d H500\" stroke=\"#ddd\"/>"
                    + "<text x=\"52\" y=\"%1$d\" dy=\"4\" text-anchor=\"end\">%2$d</text>%n", y(served), served);
        }
        rows.stream().map(row -> row.group(2)).distinct().forEach(offered -> System.out.printf(
                "<text x=\"%d\" y=\"288\" text-anchor=\"middle\">%s</text>%n", x(offered), offered));
        for (Series series : SERIES) {
            draw(series, rows.stream().filter(row -> row.group(1).equals(series.contender)).toList());
        }
        System.out.println("</svg>");
    }

    private static void draw(Series series, List<MatchResult> rows) {
        String points = rows.stream().map(row -> x(row.group(2)) + "," + y(Integer.parseInt(row.group(3))))
                .collect(Collectors.joining(" "));
        String stroke = "fill=\"none\" stroke=\"%s\" stroke-width=\"2.5\" stroke-dasharray=\"%s\""
                .formatted(series.colour, series.dashes);
        int line = 50 + 26 * (SERIES.size() - SERIES.indexOf(series));
        String p99 = rows.getLast().group(4) == null ? "" : ", " + rows.getLast().group(4) + " ms";
        System.out.printf("<polyline points=\"%s\" %s/>%n<path d=\"M520 %d h28\" %s/>", points, stroke, line, stroke);
        System.out.printf("<text x=\"554\" y=\"%d\" dy=\"4\">%s%s</text>%n", line, series.label, p99);
    }

    /** From 50 to 1,000, on a logarithmic scale. */
    private static long x(String offered) {
        return Math.round(60 + 440 * Math.log(Double.parseDouble(offered) / 50) / Math.log(20));
    }

    private static long y(int served) {
        return Math.round(268 - 2.2 * served);
    }

    private record Series(String contender, String label, String colour, String dashes) {}
}
