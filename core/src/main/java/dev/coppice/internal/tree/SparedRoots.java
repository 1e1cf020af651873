package dev.coppice.internal.tree;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The roots that a shutdown leaves to finish: those that have asked for it, and the root tasks that they spawn. */
final class SparedRoots {

    private final Set<Node> tasks = ConcurrentHashMap.newKeySet();

    /** Takes note of a new root, on the thread that starts it, and returns true if it is spared. */
    boolean add(Node root) {
        if (root instanceof TaskNode<?> task && !task.isService() && Node.current() instanceof Node spawner
                && includes(spawner.root())) {
            tasks.add(root);
        }
        return includes(root);
    }

    /** Forgets a root, and returns true if it was spared. */
    boolean remove(Node root) {
        boolean spared = includes(root);
        if (spared) {
            tasks.remove(root);
        }
        return spared;
    }

    private boolean includes(Node root) {
        return root.handle() instanceof RootHandle handle
                ? handle.isSpared() : !tasks.isEmpty() && tasks.contains(root); // That saves hashing every root.
    }

    /** Returns true if the shutdown is to cancel {@code root}, which can then no longer ask to be spared. */
    boolean giveUp(Node root) {
        return root.handle() instanceof RootHandle handle ? handle.yieldToShutdown() : !tasks.contains(root);
    }
}
