package dev.coppice.internal.overload;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Works out from samples which routes keep the processors busy. It belongs to one thread, and reads no clock. */
final class RouteCosts {

    private static final double MEMORY = TimeUnit.SECONDS.toNanos(2);
    /** Refusing a lighter request would save too little. */
    private static final double LEAST_COST = TimeUnit.MILLISECONDS.toNanos(1);
    private static final double LEAST_PART_OF_HEAVIEST = 0.1;

    private final Map<Route, Cost> costs = new HashMap<>();

    /**
     * Takes in one look at the threads.
     *
     * @param running the route of each thread that was running
     * @param each how much processor time each of them stands for
     */
    void add(long elapsed, List<Route> running, double each) {
        double kept = Math.exp(-elapsed / MEMORY);
        costs.forEach((route, cost) -> cost.age(kept, route.limit.begun()));
        for (Route route : running) {
            costs.computeIfAbsent(route, _ -> new Cost(route.limit.begun())).time += each;
        }
        double heaviest = costs.values().stream().mapToDouble(cost -> cost.time).max().orElse(0);
        costs.forEach((route, cost) -> route.setHeavy(
                cost.time >= LEAST_COST * Math.max(1, cost.trees) && cost.time >= LEAST_PART_OF_HEAVIEST * heaviest));
        costs.values().removeIf(cost -> cost.time < LEAST_COST);
    }

    /** The processor time that a route has recently had, and the trees that shared it. */
    private static final class Cost {
        double time;
        double trees;
        private long admitted;

        Cost(long admitted) {
            this.admitted = admitted;
        }

        void age(double kept, long admittedByNow) {
            time *= kept;
            trees = trees * kept + (admittedByNow - admitted);
            admitted = admittedByNow;
        }
    }
}
