package dev.coppice.internal.watchdog;

import dev.coppice.internal.report.Awaited;
import dev.coppice.internal.util.Log;
import dev.coppice.internal.util.Nanos;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.RootProfile;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** Words the finding about roots that run into deadlines, with what they were waiting for. */
final class TimeoutFindings {

    /** A healthy service has a timeout now and then. */
    private static final double SHARE = 0.05;
    private static final int LISTED = 3;

    private TimeoutFindings() {}

    static boolean applyTo(RootProfile profile) {
        return profile.recent().timedOut() > SHARE * profile.recent().ended();
    }

    static void addTo(FindingGraph graph, RootProfile profile) {
        RootProfile.Figures recent = profile.recent();
        List<RootProfile.Wait> awaited = recent.waits().stream().filter(wait -> wait.deadlines() > 0)
                .sorted(Comparator.comparingLong(RootProfile.Wait::deadlines).reversed()).limit(LISTED).toList();
        String causes = awaited.isEmpty() ? "none at a gate or in a call that Coppice sees"
                : awaited.stream().map(wait -> wait.deadlines() + " waiting for " + describe(wait))
                        .collect(Collectors.joining(", "));
        String split = recent.waits().stream().limit(LISTED)
                .map(wait -> mean(wait.time(), recent) + " on " + describe(wait) + ", ").collect(Collectors.joining());
        boolean unseen =
                awaited.isEmpty() || (2 * awaited.getFirst().deadlines() < recent.timedOut() && isMostlyRest(recent));
        Finding finding = new Finding(Finding.Type.TIMEOUTS, Log.printable(profile.name()),
                recent.timedOut() + " of the last " + recent.ended() + " timed out, " + causes
                        + ". They took " + mean(recent.time(), recent) + " on average: " + split
                        + mean(recent.rest(), recent) + " on the rest.",
                unseen
                        ? "The time goes to the code itself, or to a library that is not covered. See its trees and "
                                + "their stacks at /actuator/runtime/tasks."
                        : remedy(awaited.getFirst()));
        graph.add(finding);
        if (!unseen) {
            graph.blame(finding.id(), new Awaited(awaited.getFirst().kind(), awaited.getFirst().subject()));
        }
    }

    private static boolean isMostlyRest(RootProfile.Figures figures) {
        return figures.rest().compareTo(figures.time().dividedBy(2)) > 0;
    }

    private static String remedy(RootProfile.Wait wait) {
        return switch (wait.kind()) {
            case "limit", "pool", "connection", "cpu", "host", "route" -> "They queue for " + describe(wait)
                    + ". The finding about that gate says why.";
            case "sql" -> "Look in the database for a slow query, or for a lock that it waits for.";
            default -> "Speed up " + describe(wait) + ". Until then, call it under a limit with a timeout and a "
                    + "circuit breaker, or from an optional task.";
        };
    }

    private static String describe(RootProfile.Wait wait) {
        return new Awaited(wait.kind(), wait.subject()).describe();
    }

    private static String mean(Duration sum, RootProfile.Figures figures) {
        return Nanos.format(Nanos.of(sum.dividedBy(figures.ended())));
    }
}
