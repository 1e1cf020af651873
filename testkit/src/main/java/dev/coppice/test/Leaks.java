package dev.coppice.test;

import dev.coppice.internal.Engine;
import dev.coppice.internal.tree.Forest;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.TaskNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Lists what a test has left in its runtime. */
final class Leaks {

    private static final Duration UNWINDING = Duration.ofSeconds(5);
    private static final int LISTED = 20;

    private Leaks() {}

    static List<String> of(Engine engine) {
        Forest forest = engine.forest();
        // What has been cancelled, or is just ending, gets time to unwind. Anything else is a leak at once.
        long start = System.nanoTime();
        while (System.nanoTime() - start < UNWINDING.toNanos()
                && forest.roots().stream().anyMatch(root -> root.isCancelled() || isDone(root))) {
            LockSupport.parkNanos(100_000);
        }
        List<String> leaks = new ArrayList<>();
        forest.walk(node -> leaks.add("leaked task " + node.path()) && leaks.size() < LISTED);
        engine.snapshot().limits().forEach((name, limit) -> {
            if (limit.inUse() > 0) {
                leaks.add("leaked " + limit.inUse() + " permit(s) of limit '" + name + "'");
            }
        });
        if (forest.timers.pending() > 0) {
            leaks.add("leaked " + forest.timers.pending() + " timer(s)");
        }
        return leaks;
    }

    private static boolean isDone(Node root) {
        return root instanceof TaskNode<?> task && task.thread() == null && task.hasStarted();
    }
}
