package dev.coppice.internal.tree;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Visits a live tree without locks or recursion. Nodes that start or end meanwhile may or may not be seen. */
public final class TreeWalk {

    private TreeWalk() {}

    /** Visits parents before their children, and older children first, until {@code visitor} answers false. */
    public static boolean from(Node top, Predicate<Node> visitor) {
        Deque<Node> stack = new ArrayDeque<>();
        Consumer<Node> push = stack::push;
        for (Node node = top; node != null; node = stack.poll()) {
            if (!visitor.test(node)) {
                return false;
            }
            node.forEachChild(push);
        }
        return true;
    }
}
