package dev.coppice.internal.watchdog;

import dev.coppice.RootScope;
import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.overload.AdmissionControl;
import dev.coppice.internal.report.TaskCounters;
import dev.coppice.internal.report.Telemetry;
import dev.coppice.internal.util.Log;
import dev.coppice.internal.util.Nanos;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.RootProfile;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The findings about gates, channels and the bound on tasks. */
final class BoundFindings {

    private static final String SHED_REMEDY =
            "Set coppice.web.shedding.enabled=true, so that excess requests are refused and the others stay fast. ";
    private static final String CAVEAT =
            " If the service or database behind it is slow or full, fix that or add instances instead.";
    private static final int SUSTAINED_SAMPLES = 3;

    private final Telemetry telemetry;
    private final AdmissionControl admission;
    private final Supplier<List<Bound>> bounds;
    private final WatchSettings settings;
    private final Sampler sampler;

    BoundFindings(Telemetry telemetry, AdmissionControl admission, WatchSettings settings, Sampler sampler,
            Supplier<List<Bound>> bounds) {
        this.telemetry = telemetry;
        this.admission = admission;
        this.bounds = bounds;
        this.settings = settings;
        this.sampler = sampler;
    }

    /** Adds the findings. {@code timingOut} are the profiles that are findings themselves. */
    void addTo(List<Finding> findings, List<RootProfile> timingOut) {
        for (Bound bound : bounds.get()) {
            if (bound instanceof PermitGate gate) {
                deadlines(gate, timingOut, findings);
                shedding(gate, findings);
            }
            overload(bound, findings);
            saturation(bound, findings);
        }
        processors(findings);
        tasks(findings);
    }

    private void deadlines(PermitGate gate, List<RootProfile> timingOut, List<Finding> findings) {
        long count = 0;
        List<String> victims = new ArrayList<>();
        for (RootProfile profile : timingOut) {
            for (RootProfile.Wait wait : profile.recent().waits()) {
                if (wait.deadlines() > 0 && wait.kind().equals(gate.kind().word)
                        && gate.name().equals(wait.subject())) {
                    count += wait.deadlines();
                    victims.add(Log.printable(profile.name()));
                }
            }
        }
        if (count > 0) {
            findings.add(new Finding(Finding.Type.DEADLINES_AT_GATE, gate.name(),
                    count + (count == 1 ? " run of " : " runs of ")
                            + String.join(", ", victims.subList(0, Math.min(victims.size(), 3)))
                            + " timed out waiting in its queue. " + figures(gate),
                    (fixedBy(gate) instanceof String property
                            ? "Raise " + property + ". " + sizing(gate, property) : gate.remedy()) + CAVEAT));
        }
    }

    private void shedding(PermitGate gate, List<Finding> findings) {
        if (sampler.movedLately(gate.refusals()) && sampler.history.recentAt(gate) instanceof Traffic recent
                && recent.shed() > 0) {
            findings.add(new Finding(Finding.Type.SHEDDING, gate.name(),
                    "It shed " + recent.shed() + " of " + Math.max(recent.shed(), recent.callers())
                            + " callers in the last " + Nanos.format(recent.time()) + ".",
                    "That keeps the others fast. To serve them all, add instances or capacity. " + remedy(gate)));
        }
    }

    private void overload(Bound bound, List<Finding> findings) {
        if (bound.wasOverloadedWithin(settings.window())) {
            String protection = bound.adapts() || sheds() ? "Excess requests are being refused. " : SHED_REMEDY;
            findings.add(new Finding(Finding.Type.OVERLOADED_GATE, bound.name(),
                    bound.title() + " is overloaded, or was within the last " + Nanos.format(settings.window()) + ". "
                            + figures(bound), protection + remedy(bound)));
        }
    }

    private boolean sheds() {
        return admission.wasUsedWithin(settings.window());
    }

    private void saturation(Bound bound, List<Finding> findings) {
        boolean refusing = bound.kind() != Bound.Kind.CHANNEL && sampler.movedLately(bound.refusals());
        if (!refusing && sampler.pressedFor(bound) < SUSTAINED_SAMPLES) {
            return;
        }
        Finding.Type type = switch (bound.kind()) {
            case LIMIT -> Finding.Type.SATURATED_LIMIT;
            case POOL -> Finding.Type.SATURATED_POOL;
            case CHANNEL -> Finding.Type.FULL_CHANNEL;
            case ADMISSION -> Finding.Type.SATURATED_ADMISSION;
            case CONNECTION, CPU, HOST, ROUTE, HEAP -> null;
        };
        if (type != null) {
            findings.add(new Finding(type, bound.name(), figures(bound),
                    remedy(bound) + (bound.kind() == Bound.Kind.CHANNEL ? "" : CAVEAT)));
        }
    }

    private void processors(List<Finding> findings) {
        if (!sheds() && sampler.backlog.evidence(settings.now(), settings.window()) instanceof String evidence
                && telemetry.profiles().hasSeen(RootScope.REQUEST)) {
            findings.add(new Finding(
                    Finding.Type.OVERLOADED_GATE, "cpu", evidence, SHED_REMEDY + "Add processors or instances."));
        }
    }

    private void tasks(List<Finding> findings) {
        TaskCounters counters = telemetry.tasks();
        if (sampler.movedLately(counters.refusals())) {
            findings.add(new Finding(
                    Finding.Type.SATURATED_ADMISSION,
                    "tasks",
                    counters.live() + " of " + counters.maxLive() + " tasks live, " + counters.refusals().count()
                            + " refused so far.",
                    "See which names pile up at /actuator/runtime/tasks. If the heap has room, raise "
                            + "coppice.tasks.max-live."));
        }
    }

    private static String figures(Bound bound) {
        return bound.inUse() + " of " + bound.capacity() + " in use, " + bound.waiting() + " waiting, "
                + bound.refusals().count() + " refused so far.";
    }

    private String remedy(Bound bound) {
        return bound instanceof PermitGate gate && fixedBy(gate) instanceof String property
                ? gate.remedy() + " " + sizing(gate, property) : bound.remedy();
    }

    private static @Nullable String fixedBy(PermitGate gate) {
        return gate.adapts() ? null : gate.label().property();
    }

    private String sizing(PermitGate gate, String property) {
        return sampler.history.troubleAt(gate).sizing(property, gate.capacity(), gate.wholeHold());
    }
}
