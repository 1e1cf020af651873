package dev.coppice.internal.watchdog;

import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.overload.AdmissionControl;
import dev.coppice.internal.report.TaskCounters;
import dev.coppice.internal.task.TaskNode;
import dev.coppice.internal.thread.Stacks;
import dev.coppice.internal.tree.CancelReason;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.RootRegistry;
import dev.coppice.internal.tree.TreeContext;
import dev.coppice.internal.tree.TreeWalk;
import dev.coppice.internal.util.Nanos;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.RootProfile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns what the watchdog has seen, and one walk of the trees, into findings. It runs on the thread that asks. */
public final class Diagnosis {

    static final String STALL_REMEDY = "Move CPU-bound work to spawnCompute and native or file calls to spawnBlocking, "
            + "or call Tasks.checkpoint() in the loop.";

    private static final int LEAST_GROWTH = 100;
    private static final int PER_TYPE = 10;

    private final TreeContext context;
    private final RootRegistry roots;
    private final WatchSettings settings;
    private final Supplier<List<Bound>> bounds;
    private final GateFindings gates;
    private final Sampler sampler;
    private final Stalls stalls;
    private final Supplier<Watchdog.@Nullable Pause> lastPause;

    Diagnosis(TreeContext context, AdmissionControl admission, WatchSettings settings, Sampler sampler, Stalls stalls,
            Supplier<Watchdog.@Nullable Pause> lastPause, Supplier<List<Bound>> bounds) {
        this.context = context;
        this.roots = context.roots();
        this.settings = settings;
        this.bounds = bounds;
        this.gates = new GateFindings(context, admission, settings, sampler);
        this.sampler = sampler;
        this.stalls = stalls;
        this.lastPause = lastPause;
    }

    /** Returns its own findings and those that were {@code added}, each cause before its consequences. */
    public List<Finding> findings(List<RootProfile> profiles, List<Finding> added) {
        FindingGraph findings = new FindingGraph();
        stalls(findings);
        pause(findings);
        DependencyFindings.addFailing(findings, profiles, PER_TYPE);
        List<RootProfile> timingOut = profiles.stream().filter(TimeoutFindings::applyTo).toList();
        List<Bound> all = bounds.get();
        gates.addTo(findings, all.stream().filter(PermitGate.class::isInstance).map(PermitGate.class::cast).toList(),
                timingOut);
        timingOut.stream().limit(PER_TYPE).forEach(profile -> TimeoutFindings.addTo(findings, profile));
        channels(findings, all);
        tasks(findings);
        if (context.cancellations().chaser().mayHaveWork() || roots.abandoned() > 0) {
            trees(findings);
        }
        growth(findings);
        for (Finding finding : added) {
            findings.add(finding);
            if (finding.type() == Finding.Type.RETRY_STORM) {
                findings.blame(finding.id(), DependencyFindings.waitFor(finding.subject()));
            }
        }
        return findings.ordered();
    }

    /** Returns the last look at a gate that is the subject of a finding. */
    public @Nullable Congestion congestionAt(PermitGate gate) {
        List<Congestion> looks = gates.congestions.recent(gate, settings.now());
        return looks.isEmpty() ? null : looks.getLast();
    }

    private void channels(FindingGraph findings, List<Bound> all) {
        all.stream().filter(bound -> bound.kind() == Bound.Kind.CHANNEL && sampler.staysPressed(bound))
                .forEach(channel -> findings.add(new Finding(Finding.Type.FULL_CHANNEL, channel.name(),
                        "Its buffer of " + channel.capacity() + " stays full. Senders: " + channel.waiting()
                                + " waiting, " + channel.refusals().count() + " refused so far.",
                        channel.remedy())));
    }

    private void tasks(FindingGraph findings) {
        TaskCounters counters = context.telemetry().tasks();
        if (sampler.movedLately(counters.refusals())) {
            findings.add(new Finding(Finding.Type.SATURATED_ADMISSION, "tasks",
                    "The bound on live tasks is " + counters.maxLive() + ". There are " + counters.live() + ", and "
                            + counters.refusals().count() + " have been refused so far.",
                    "See which names pile up at /actuator/runtime/tasks. If the heap has room, raise "
                            + "coppice.tasks.max-live."));
        }
    }

    private void stalls(FindingGraph findings) {
        Set<String> named = new HashSet<>();
        for (Stalls.Stall stall : stalls.recent()) {
            if (stall.isWithin(settings.window(), settings.now()) && named.add(stall.culprit())) {
                int own = Stacks.firstOutsideTheJdk(stall.stack);
                String where = own < stall.stack.size() ? ", at " + stall.stack.get(own) : "";
                String evidence = (stall.isOngoing() ? "It has held " : "It held ") + stall.carrier.getName() + " for "
                        + Nanos.format(stall.nanos()) + " without yielding" + where + ".";
                findings.add(new Finding(Finding.Type.STALLED_WORKER, stall.culprit(), evidence, STALL_REMEDY));
            }
        }
    }

    private void pause(FindingGraph findings) {
        Watchdog.Pause pause = lastPause.get();
        if (pause == null || settings.now() - pause.endedAt() >= settings.window()) {
            return;
        }
        boolean collector = 2 * pause.gcNanos() >= pause.nanos();
        findings.add(new Finding(
                Finding.Type.PROCESS_PAUSE,
                "process",
                "The whole process was paused for " + Nanos.format(pause.nanos()) + "; garbage collection took "
                        + Nanos.format(pause.gcNanos()) + " of that.",
                collector
                        ? "Give the heap more room, or use a low-pause collector such as ZGC."
                        : "Look for CPU throttling (raise the container's CPU limit), swapping or a suspended host."));
    }

    private void trees(FindingGraph findings) {
        long now = settings.now();
        long patience = settings.samplePeriod();
        Tally ignoring = new Tally();
        Tally abandoned = new Tally();
        for (Node root : roots.list()) {
            if (root instanceof TaskNode<?> task && task.isAbandoned()) {
                abandoned.add(task);
                continue;
            }
            TreeWalk.from(root, node -> {
                if (node.cancelReason() instanceof CancelReason reason && now - reason.at() > 2 * patience
                        && node.holdsItselfUp()) {
                    ignoring.add(node);
                }
                return true;
            });
        }
        ignoring.forEach((path, nodes) -> {
            if (!nodes.getFirst().mustStop()) {
                return; // It is being left to finish.
            }
            Blockage blockage = Blockage.of(nodes.getFirst().thread());
            findings.add(new Finding(Finding.Type.IGNORED_CANCELLATION, path, count(nodes) + " still running more than "
                    + Nanos.format(2 * patience) + " after being cancelled." + blockage.evidence(), blockage.remedy()));
        });
        abandoned.forEach((path, nodes) -> findings.add(new Finding(Finding.Type.ABANDONED_TASKS, path,
                count(nodes) + " abandoned and still running.",
                "They keep their permits and threads. Give the underlying call a timeout of its own.")));
    }

    private static String count(List<Node> nodes) {
        return nodes.size() + (nodes.size() == 1 ? " is" : " are");
    }

    private void growth(FindingGraph findings) {
        List<Long> counts = sampler.liveCounts();
        if (counts.size() <= WatchSettings.SAMPLES
                || counts.getLast() - counts.getFirst() < LEAST_GROWTH
                || IntStream.range(1, counts.size()).anyMatch(i -> counts.get(i) <= counts.get(i - 1))) {
            return;
        }
        Map<String, List<Node>> byName = new HashMap<>();
        roots.walk(node -> !(node instanceof TaskNode<?>)
                || byName.computeIfAbsent(node.name(), _ -> new ArrayList<>()).add(node));
        byName.values().stream().max(Comparator.comparingInt(List::size)).ifPresent(most -> {
            Finding finding = new Finding(Finding.Type.TASK_GROWTH, most.getFirst().name(),
                    "Live tasks rose at every sample, from " + counts.getFirst() + " to " + counts.getLast() + " in "
                            + Nanos.format(settings.window()) + "; " + most.size() + " have this name.",
                    "They start faster than they end. Give them a timeout, or spawn them under a limit.");
            findings.add(finding);
            if (Occupancy.dependencyOf(most.get(most.size() / 2)) instanceof Occupancy.Dependency typical) {
                findings.blame(finding.id(), typical.awaited());
            }
        });
    }

    /** Nodes with one complaint, grouped by path. */
    private static final class Tally {
        private final Map<String, List<Node>> byPath = new LinkedHashMap<>();

        void add(Node node) {
            byPath.computeIfAbsent(node.path(), _ -> new ArrayList<>()).add(node);
        }

        void forEach(BiConsumer<String, List<Node>> action) {
            byPath.entrySet().stream().limit(PER_TYPE)
                    .forEach(group -> action.accept(group.getKey(), group.getValue()));
        }
    }
}
