package dev.coppice.test;

import dev.coppice.internal.Engine;
import dev.coppice.internal.task.TaskNode;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.TreeContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Lists what a test has left in its runtime. */
final class Leaks {

    private static final Duration UNWINDING = Duration.ofSeconds(5);
    private static final int LISTED = 20;

    private Leaks() {}

    static List<String> of(Engine engine) {
        TreeContext context = engine.context();
        // What has been cancelled, or is just ending, gets time to unwind. Anything else is a leak at once.
        Quiescence.awaitUntil(
                () -> context.roots().list().stream().noneMatch(root -> root.isCancelled() || isDone(root)), UNWINDING);
        List<String> leaks = new ArrayList<>();
        context.roots().walk(node -> leaks.add("leaked task " + node.path()) && leaks.size() < LISTED);
        engine.snapshot().limits().forEach((name, limit) -> {
            if (limit.inUse() > 0) {
                leaks.add("leaked " + limit.inUse() + " permit(s) of limit '" + name + "'");
            }
        });
        if (context.timers().pending() > 0) {
            leaks.add("leaked " + context.timers().pending() + " timer(s)");
        }
        return leaks;
    }

    private static boolean isDone(Node root) {
        return root instanceof TaskNode<?> task && task.thread() == null && task.hasStarted();
    }
}
