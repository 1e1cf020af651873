package dev.coppice.test;

import dev.coppice.internal.Engine;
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
        // What is cancelled or running gets time to end, as a job does after its future. What waits is a leak.
        Quiescence.awaitUntil(() -> context.roots().list().stream()
                .allMatch(root -> !root.isCancelled() && Quiescence.isAtRest(root)), UNWINDING);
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
}
