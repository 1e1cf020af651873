package dev.coppice.internal.watchdog;

import dev.coppice.RootScope;
import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.overload.AdmissionControl;
import dev.coppice.internal.report.Awaited;
import dev.coppice.internal.report.Telemetry;
import dev.coppice.internal.tree.TreeContext;
import dev.coppice.internal.util.Log;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.RootProfile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The findings about gates. Of several about one gate, the first is the cause of the others. */
final class GateFindings {

    private static final String SHED_REMEDY =
            "Set coppice.web.shedding.enabled=true, so that excess requests are refused and the others stay fast. ";
    private static final int LISTED = 3;

    private final Telemetry telemetry;
    private final AdmissionControl admission;
    private final WatchSettings settings;
    private final Sampler sampler;
    final Congestions congestions;

    GateFindings(TreeContext context, AdmissionControl admission, WatchSettings settings, Sampler sampler) {
        this.telemetry = context.telemetry();
        this.admission = admission;
        this.settings = settings;
        this.sampler = sampler;
        this.congestions = new Congestions(context.roots(), settings, sampler.history);
    }

    /** Adds the findings. {@code timingOut} are the profiles that are findings themselves. */
    void addTo(FindingGraph graph, List<PermitGate> gates, List<RootProfile> timingOut) {
        Finding processors = processors();
        if (processors != null) {
            graph.add(processors);
            graph.explain(GateReport.CPU, processors.id());
        }
        boolean cpuIsShort = sampler.backlog.evidence(settings.now(), settings.window()) != null || gates.stream()
                .anyMatch(gate -> gate.kind() == Bound.Kind.CPU && gate.wasOverloadedWithin(settings.window()));
        Map<PermitGate, List<Symptom>> symptoms = new HashMap<>();
        gates.forEach(gate -> symptoms.put(gate, symptomsOf(gate, timingOut)));
        // A connection pool comes first, since it has a name for the database.
        List<PermitGate> troubled = gates.stream()
                .filter(gate -> !symptoms.getOrDefault(gate, List.of()).isEmpty() || hasStalled(gate))
                .sorted(Comparator.comparing(gate -> gate.kind() != Bound.Kind.CONNECTION)).toList();
        congestions.at(troubled).forEach((gate, looks) -> add(graph, symptoms.getOrDefault(gate, List.of()),
                new GateReport(gate, looks, sampler.history, settings.window(), cpuIsShort)));
    }

    /** Without deadlines or a flood, a lock in the database shows only as a queue that has stopped. */
    private boolean hasStalled(PermitGate gate) {
        long stalled = gate.stalledFor();
        return stalled > Math.max(Congestion.STUCK, Sampler.SUSTAINED * settings.samplePeriod())
                && sampler.history.usualHoldAt(gate) > 0 && stalled > 10 * sampler.history.usualHoldAt(gate);
    }

    private static void add(FindingGraph graph, List<Symptom> symptoms, GateReport report) {
        Awaited inner = report.queuesAt();
        Awaited call = report.slowest().occupancy().awaited() instanceof Occupancy.Dependency on
                && on.sort() == Occupancy.Sort.CALL ? on.awaited() : null;
        Finding.Id cause = inner == null && call != null && report.isSlow()
                ? DependencyFindings.addSlow(graph, report, call) : null;
        if (symptoms.isEmpty()) {
            return;
        }
        Finding first = symptoms.getFirst().of(report).withCause(cause);
        graph.add(first);
        symptoms.stream().skip(1).forEach(symptom -> graph.add(symptom.of(report).withCause(first.id())));
        graph.explain(Occupancy.waitAt(report.gate()), first.id());
        if (inner != null) {
            graph.blame(first.id(), inner);
        } else if (call != null && report.gate().adapts()) { // It shrinks when its host fails.
            graph.blame(first.id(), call);
        }
    }

    private List<Symptom> symptomsOf(PermitGate gate, List<RootProfile> timingOut) {
        return Stream.of(overload(gate), saturation(gate), shedding(gate), deadlines(gate, timingOut))
                .filter(Objects::nonNull).toList();
    }

    private @Nullable Symptom overload(PermitGate gate) {
        return !gate.wasOverloadedWithin(settings.window()) ? null
                : new Symptom(Finding.Type.OVERLOADED_GATE, gate.title() + " is overloaded, or recently was.",
                        gate.adapts() || sheds() ? "Excess requests are being refused. " : SHED_REMEDY);
    }

    private boolean sheds() {
        return admission.wasUsedWithin(settings.window());
    }

    private @Nullable Symptom saturation(PermitGate gate) {
        Finding.Type type = switch (gate.kind()) {
            case LIMIT -> Finding.Type.SATURATED_LIMIT;
            case POOL -> Finding.Type.SATURATED_POOL;
            case ADMISSION -> Finding.Type.SATURATED_ADMISSION;
            case CHANNEL, CONNECTION, CPU, HOST, ROUTE, HEAP -> null;
        };
        return type != null && (sampler.movedLately(gate.refusals()) || sampler.staysPressed(gate))
                ? new Symptom(type, "", "") : null;
    }

    private @Nullable Symptom shedding(PermitGate gate) {
        return sampler.movedLately(gate.refusals()) && sampler.history.recentAt(gate) instanceof Traffic recent
                && recent.shed() > 0
                ? new Symptom(Finding.Type.SHEDDING, "It shed " + recent.shed() + " of "
                        + Math.max(recent.shed(), recent.callers()) + " callers.", "That keeps the others fast. ")
                : null;
    }

    private static @Nullable Symptom deadlines(PermitGate gate, List<RootProfile> timingOut) {
        long count = 0;
        List<String> victims = new ArrayList<>();
        for (RootProfile profile : timingOut) {
            for (RootProfile.Wait wait : profile.recent().waits()) {
                if (wait.deadlines() > 0 && Occupancy.waitAt(gate).equals(new Awaited(wait.kind(), wait.subject()))) {
                    count += wait.deadlines();
                    victims.add(Log.printable(profile.name()));
                }
            }
        }
        return count == 0 ? null : new Symptom(Finding.Type.DEADLINES_AT_GATE,
                count + (count == 1 ? " run of " : " runs of ")
                        + String.join(", ", victims.subList(0, Math.min(victims.size(), LISTED)))
                        + " timed out waiting in its queue.", "");
    }

    private @Nullable Finding processors() {
        return !sheds() && sampler.backlog.evidence(settings.now(), settings.window()) instanceof String evidence
                && telemetry.profiles().hasSeen(RootScope.REQUEST)
                ? new Finding(
                        Finding.Type.OVERLOADED_GATE, "cpu", evidence, SHED_REMEDY + "Add processors or instances.")
                : null;
    }

    /** A type of finding, and how its evidence and its remedy begin. */
    private record Symptom(Finding.Type type, String evidence, String remedy) {
        Finding of(GateReport report) {
            return new Finding(type, report.gate().name(), (evidence + report.figures()).strip(),
                    remedy + report.remedy());
        }
    }
}
