package dev.coppice.internal.watchdog;

import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.report.TaskCounters;
import dev.coppice.internal.report.Telemetry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Demand over capacity, at each gate and at the tightest bound, as moving averages. A gate that sheds keeps its queue
 * short, so its demand is what comes to it, and not only what is in it. The watchdog writes; anybody may read.
 */
final class Saturation {

    /** The weight of a new sample. */
    private static final double WEIGHT = 0.3;
    /** For a gate that has served nobody. */
    private static final double MOST = 100;

    private final Telemetry telemetry;
    private final History history;
    private volatile Map<PermitGate, Double> byGate = Map.of();
    private volatile double tightest;
    // The watchdog's thread only.
    private long rootsEnded;
    private long tasksAdmitted;
    private long tasksRefused;

    Saturation(Telemetry telemetry, History history) {
        this.telemetry = telemetry;
        this.history = history;
    }

    /**
     * Takes a sample, just before the history does.
     *
     * @param ofTheCarriers the load on the CPU while it has no gate
     */
    void sample(List<Bound> bounds, double ofTheCarriers) {
        long roots = telemetry.profiles().ended() - rootsEnded;
        rootsEnded += roots;
        double most = Math.max(ofTheCarriers, sampleTasks());
        Map<PermitGate, Double> next = new HashMap<>();
        for (Bound bound : bounds) {
            if (bound instanceof PermitGate gate) {
                Traffic traffic = history.latestAt(gate, 0);
                // These two refuse roots that would have taken no permit of theirs.
                boolean ofAll = gate.kind() == Bound.Kind.CPU || gate.kind() == Bound.Kind.HEAP;
                double load = load(gate.load(), ofAll ? roots : traffic.callers(), traffic.refused());
                next.put(gate, average(at(gate), load));
                if (gate.kind() != Bound.Kind.CONNECTION || load > 1) { // A listener may keep a connection for good.
                    most = Math.max(most, load);
                }
            }
        }
        byGate = next;
        tightest = average(tightest, most);
    }

    private double sampleTasks() {
        TaskCounters tasks = telemetry.tasks();
        long admitted = tasks.admitted() - tasksAdmitted;
        long refused = tasks.refusals().count() - tasksRefused;
        tasksAdmitted += admitted;
        tasksRefused += refused;
        return load((double) tasks.live() / tasks.maxLive(), admitted + refused, refused);
    }

    private static double load(double present, long callers, long refused) {
        return refused == 0 ? present
                : Math.max(present, Math.min(MOST, 1 + (double) refused / Math.max(1, callers - refused)));
    }

    private static double average(double before, double sample) {
        return before + WEIGHT * (sample - before);
    }

    double at(PermitGate gate) {
        return byGate.getOrDefault(gate, 0.0);
    }

    double tightest() {
        return tightest;
    }
}
