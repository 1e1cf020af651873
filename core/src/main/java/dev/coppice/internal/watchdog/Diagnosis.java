package dev.coppice.internal.watchdog;

import dev.coppice.RootScope;
import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.report.TaskCounters;
import dev.coppice.internal.tree.Forest;
import dev.coppice.internal.tree.Mark;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.TaskNode;
import dev.coppice.internal.tree.TreeWalk;
import dev.coppice.internal.util.Nanos;
import dev.coppice.snapshot.Finding;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns what the watchdog has seen, and one walk of the trees, into findings. It runs on the thread that asks. */
public final class Diagnosis {

    static final String STALL_REMEDY = "Move CPU-bound work to spawnCompute and native or file calls to spawnBlocking, "
            + "or call Tasks.checkpoint() in the loop.";

    private static final String SHED_REMEDY =
            "Set coppice.web.shedding.enabled=true, so that the surplus is refused and the rest is served in time. ";
    private static final int SUSTAINED_SAMPLES = 3;
    private static final int LEAST_GROWTH = 100;
    private static final int PER_TYPE = 10;
    private static final List<String> PLATFORM = List.of("java.", "jdk.", "sun.");

    private final Forest forest;
    private final WatchSettings settings;
    private final Supplier<List<Bound>> bounds;
    private final Sampler sampler;
    private final Stalls stalls;
    private final Supplier<Watchdog.@Nullable Pause> lastPause;

    Diagnosis(
            Forest forest, WatchSettings settings, Supplier<List<Bound>> bounds, Sampler sampler, Stalls stalls,
            Supplier<Watchdog.@Nullable Pause> lastPause) {
        this.forest = forest;
        this.settings = settings;
        this.bounds = bounds;
        this.sampler = sampler;
        this.stalls = stalls;
        this.lastPause = lastPause;
    }

    public List<Finding> findings() {
        List<Finding> findings = new ArrayList<>();
        stalls(findings);
        pause(findings);
        bounds.get().forEach(bound -> saturation(bound, findings));
        processors(findings);
        admission(findings);
        trees(findings);
        growth(findings);
        return findings;
    }

    private void stalls(List<Finding> findings) {
        Set<String> named = new HashSet<>();
        for (Stalls.Stall stall : stalls.recent()) {
            if (stall.isWithin(settings.window(), settings.now()) && named.add(stall.culprit())) {
                String where = stall.stack.stream()
                        .filter(frame -> PLATFORM.stream().noneMatch(frame.getClassName()::startsWith))
                        .findFirst().map(frame -> ", at " + frame).orElse("");
                String evidence = (stall.isOngoing() ? "It has held " : "It held ") + stall.carrier.getName() + " for "
                        + Nanos.format(stall.nanos()) + where + ".";
                findings.add(new Finding(Finding.Type.STALLED_WORKER, stall.culprit(), evidence, STALL_REMEDY));
            }
        }
    }

    private void pause(List<Finding> findings) {
        Watchdog.Pause pause = lastPause.get();
        if (pause == null || settings.now() - pause.endedAt() >= settings.window()) {
            return;
        }
        boolean collector = 2 * pause.gcNanos() >= pause.nanos();
        findings.add(new Finding(
                Finding.Type.PROCESS_PAUSE,
                "process",
                "The whole process stood still for " + Nanos.format(pause.nanos()) + "; garbage collection took "
                        + Nanos.format(pause.gcNanos()) + " of that.",
                collector
                        ? "Give the heap more room, or use a low-pause collector such as ZGC."
                        : "Look for CPU throttling (raise the container's CPU limit), swapping or a suspended host."));
    }

    private void saturation(Bound bound, List<Finding> findings) {
        if (bound.wasOverloadedWithin(settings.window())) {
            findings.add(overload(bound));
        }
        boolean refusing = bound.kind() != Bound.Kind.CHANNEL && sampler.movedLately(bound.refusals());
        if (!refusing && sampler.pressedFor(bound) < SUSTAINED_SAMPLES) {
            return;
        }
        Finding.Type type = switch (bound.kind()) {
            case LIMIT -> Finding.Type.SATURATED_LIMIT;
            case POOL -> Finding.Type.SATURATED_POOL;
            case CHANNEL -> Finding.Type.FULL_CHANNEL;
            case ADMISSION -> Finding.Type.SATURATED_ADMISSION;
            case CONNECTION, CPU -> null;
        };
        if (type == null) {
            return;
        }
        String caveat = bound.kind() == Bound.Kind.CHANNEL
                ? ""
                : " If what it protects is itself slow or full, fix that or add instances instead.";
        findings.add(new Finding(type, bound.name(), figures(bound), bound.remedy() + caveat));
    }

    private Finding overload(Bound bound) {
        String protection = bound.adapts() || forest.admission.isInUse() ? "The surplus is shed. " : SHED_REMEDY;
        return new Finding(Finding.Type.OVERLOADED_GATE, bound.name(),
                "Its queue stands, or lately did: " + figures(bound), protection + bound.remedy());
    }

    private void processors(List<Finding> findings) {
        if (!forest.admission.isInUse()
                && sampler.backlog.evidence(settings.now(), settings.window()) instanceof String evidence
                && forest.rootCounters.snapshot().containsKey(RootScope.REQUEST)) {
            findings.add(new Finding(
                    Finding.Type.OVERLOADED_GATE, "cpu", evidence, SHED_REMEDY + "Add processors or instances."));
        }
    }

    private static String figures(Bound bound) {
        return bound.inUse() + " of " + bound.capacity() + " in use, " + bound.waiting() + " waiting, "
                + bound.refusals().count() + " refused so far.";
    }

    private void admission(List<Finding> findings) {
        TaskCounters counters = forest.counters;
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

    private void trees(List<Finding> findings) {
        long now = settings.now();
        long patience = settings.samplePeriod();
        Tally ignoring = new Tally();
        Tally abandoned = new Tally();
        for (Node root : forest.roots()) {
            if (root instanceof TaskNode<?> task && task.isAbandoned()) {
                abandoned.add(task);
                continue;
            }
            TreeWalk.from(root, node -> {
                if (node.mark() instanceof Mark mark && now - mark.at() > 2 * patience && node.holdsItselfUp()) {
                    ignoring.add(node);
                }
                return true;
            });
        }
        ignoring.report(findings, Finding.Type.IGNORED_CANCELLATION,
                "still running more than " + Nanos.format(2 * patience) + " after being cancelled",
                "Let interrupts and TaskCancelledException propagate, call Tasks.checkpoint() in loops, or stop the "
                        + "call with Tasks.onCancel.");
        abandoned.report(findings, Finding.Type.ABANDONED_TASKS, "abandoned and still running",
                "They keep their permits and threads. Give the underlying call a timeout of its own.");
    }

    private void growth(List<Finding> findings) {
        List<Long> counts = sampler.liveCounts();
        if (counts.size() <= WatchSettings.SAMPLES
                || counts.getLast() - counts.getFirst() < LEAST_GROWTH
                || IntStream.range(1, counts.size()).anyMatch(i -> counts.get(i) <= counts.get(i - 1))) {
            return;
        }
        Map<String, Integer> byName = new HashMap<>();
        forest.walk(node -> {
            if (node instanceof TaskNode<?>) {
                byName.merge(node.name(), 1, Integer::sum);
            }
            return true;
        });
        byName.entrySet().stream().max(Map.Entry.comparingByValue()).ifPresent(most -> findings.add(new Finding(
                Finding.Type.TASK_GROWTH,
                most.getKey(),
                "Live tasks rose at every sample, from " + counts.getFirst() + " to " + counts.getLast() + " in "
                        + Nanos.format(settings.window()) + "; " + most.getValue() + " have this name.",
                "They start faster than they end. Give them a timeout, or spawn them under a limit.")));
    }

    /** Nodes with one complaint, grouped by path. */
    private static final class Tally {
        private final Map<String, Integer> byPath = new LinkedHashMap<>();

        void add(Node node) {
            byPath.merge(node.path(), 1, Integer::sum);
        }

        void report(List<Finding> findings, Finding.Type type, String complaint, String remedy) {
            byPath.entrySet().stream().limit(PER_TYPE).forEach(group -> findings.add(new Finding(
                    type, group.getKey(), group.getValue() + (group.getValue() == 1 ? " is " : " are ") + complaint
                            + ".", remedy)));
        }
    }
}
