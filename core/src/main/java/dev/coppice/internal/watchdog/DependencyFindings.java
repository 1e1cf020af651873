package dev.coppice.internal.watchdog;

import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.report.Awaited;
import dev.coppice.internal.util.Log;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.RootProfile;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** The findings about hosts and databases. */
final class DependencyFindings {

    /** A healthy service has a failed call now and then. */
    private static final double SHARE = 0.05;
    private static final int LEAST_ROOTS = 3;
    private static final int LISTED = 3;

    private DependencyFindings() {}

    /** Returns what a wait for {@code host} is called. */
    static Awaited waitFor(String host) {
        return new Awaited("http", host);
    }

    /** Adds one finding for each host that fails some routes, up to {@code limit}. */
    static void addFailing(FindingGraph graph, List<RootProfile> profiles, int limit) {
        Map<String, List<Victim>> byHost = profiles.stream()
                .flatMap(profile -> profile.recent().failedCalls().stream().map(calls -> new Victim(profile, calls)))
                .filter(Victim::suffers)
                .sorted(Comparator.comparingLong((Victim victim) -> victim.calls.roots()).reversed())
                .collect(Collectors.groupingBy(victim -> victim.calls.host(), LinkedHashMap::new, Collectors.toList()));
        byHost.values().stream().limit(limit).forEach(victims -> {
            String host = victims.getFirst().calls.host();
            String name = Log.printable(host);
            Finding finding = new Finding(Finding.Type.FAILING_DEPENDENCY, host,
                    "Calls to " + name + " failed in "
                            + victims.stream().limit(LISTED).map(Victim::describe).collect(Collectors.joining(", "))
                            + ". The last failure was " + Log.printable(victims.getFirst().calls.lastFailure()) + ".",
                    "Look at " + name + ": more replicas of this service will not help. Until it recovers, call it "
                            + "from an optional task, or under a limit with a circuit breaker.");
            graph.add(finding);
            graph.explain(waitFor(host), finding.id());
        });
    }

    /** Adds a finding about what the holders of a slow gate wait for, unless there is one, and returns that. */
    static Finding.Id addSlow(FindingGraph graph, GateReport report, Awaited awaited) {
        PermitGate gate = report.gate();
        String subject = Objects.requireNonNullElse(
                awaited.subject(), gate.kind() == Bound.Kind.CONNECTION ? gate.name() : awaited.kind());
        Congestion worst = report.slowest();
        Finding finding = new Finding(Finding.Type.SLOW_DEPENDENCY, subject,
                gate.title() + " is held up by " + awaited.describe() + ". " + worst.compareHolds()
                        + worst.occupancy().describeHolders(),
                (awaited.kind().equals("sql") ? "Look in the database for a lock or a slow query."
                        : "Find out what has slowed " + Log.printable(subject) + ".")
                        + " More permits, connections or replicas would only add to its load.");
        Finding.Id first = graph.explain(awaited, finding.id());
        // The SQL of two pools has one name, though it may go to two databases.
        if (first != null && (gate.kind() != Bound.Kind.CONNECTION || awaited.subject() != null)) {
            return first;
        }
        graph.add(finding);
        return finding.id();
    }

    private record Victim(RootProfile profile, RootProfile.FailedCalls calls) {
        boolean suffers() {
            return calls.roots() >= LEAST_ROOTS && calls.roots() > SHARE * profile.recent().ended();
        }

        String describe() {
            return calls.roots() + " of the last " + Math.max(calls.roots(), profile.recent().ended()) + " runs of "
                    + Log.printable(profile.name());
        }
    }
}
