package dev.coppice.internal.watchdog;

import dev.coppice.internal.task.TaskNode;
import dev.coppice.internal.thread.Stacks;
import dev.coppice.internal.tree.CancelReason;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.RootRegistry;
import dev.coppice.internal.tree.TreeWalk;
import dev.coppice.internal.util.Nanos;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.RootProfile;
import java.util.ArrayList;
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

    private final RootRegistry roots;
    private final WatchSettings settings;
    private final BoundFindings bounds;
    private final Sampler sampler;
    private final Stalls stalls;
    private final Supplier<Watchdog.@Nullable Pause> lastPause;

    Diagnosis(
            RootRegistry roots, WatchSettings settings, Sampler sampler, Stalls stalls,
            Supplier<Watchdog.@Nullable Pause> lastPause, BoundFindings bounds) {
        this.roots = roots;
        this.settings = settings;
        this.bounds = bounds;
        this.sampler = sampler;
        this.stalls = stalls;
        this.lastPause = lastPause;
    }

    public List<Finding> findings(List<RootProfile> profiles) {
        List<Finding> findings = new ArrayList<>();
        stalls(findings);
        pause(findings);
        List<RootProfile> timingOut = profiles.stream().filter(TimeoutFindings::applyTo).toList();
        timingOut.stream().limit(PER_TYPE).map(TimeoutFindings::of).forEach(findings::add);
        bounds.addTo(findings, timingOut);
        trees(findings);
        growth(findings);
        return findings;
    }

    private void stalls(List<Finding> findings) {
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

    private void pause(List<Finding> findings) {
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

    private void trees(List<Finding> findings) {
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

    private void growth(List<Finding> findings) {
        List<Long> counts = sampler.liveCounts();
        if (counts.size() <= WatchSettings.SAMPLES
                || counts.getLast() - counts.getFirst() < LEAST_GROWTH
                || IntStream.range(1, counts.size()).anyMatch(i -> counts.get(i) <= counts.get(i - 1))) {
            return;
        }
        Map<String, Integer> byName = new HashMap<>();
        roots.walk(node -> {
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
