package dev.coppice.autoconfigure.fleet;

import static java.lang.Integer.parseInt;
import static java.lang.Long.parseLong;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * What the script answers about one limit.
 *
 * @param at the time by Redis's clock, in milliseconds
 * @param target what the share will be, once others have given up theirs
 * @param wanted whether some replica has less than it needs
 * @param learning for how much longer Redis gives out only the permits that replicas have reported
 * @param began when the records were last begun anew
 * @param listed the replicas, if they were asked for
 */
record Grant(
        long at, int share, int target, int total, int replicas, boolean wanted, long learning, long began,
        TotalOverride.Dated override, List<FleetState.Replica> listed) {

    /** One for each key of the call. */
    static List<Grant> parseAll(String answer) {
        return Stream.of(answer.split("\n\n", -1)).map(Grant::parse).toList();
    }

    private static Grant parse(String text) {
        List<String[]> lines = text.lines().map(line -> line.split(" ", -1)).toList();
        String[] own = lines.getFirst();
        return new Grant(parseLong(own[0]), parseInt(own[1]), parseInt(own[2]), parseInt(own[3]), parseInt(own[4]),
                own[5].equals("1"), parseLong(own[6]), parseLong(own[10]),
                new TotalOverride.Dated(parseInt(own[7]), parseLong(own[8]), parseLong(own[9])),
                lines.stream().skip(1).map(Grant::replica).sorted(Comparator.comparing(FleetState.Replica::name))
                        .toList());
    }

    private static FleetState.Replica replica(String[] line) {
        return new FleetState.Replica(URLDecoder.decode(line[0], UTF_8), parseInt(line[1]), parseInt(line[2]),
                parseInt(line[3]), parseInt(line[4]));
    }
}
