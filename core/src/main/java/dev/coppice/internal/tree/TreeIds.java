package dev.coppice.internal.tree;

import static java.util.Objects.requireNonNull;

import dev.coppice.CancelCause;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Names the live trees for an operator. An id is worked out when it is asked for, and so costs a node nothing. */
public final class TreeIds {

    private TreeIds() {}

    /** The id of the root, or root scope, that {@code node} is under. */
    public static String of(Node node) {
        Node top = requireNonNull(node.root().node);
        return Long.toHexString(top.startedAt) + "-" + Integer.toHexString(System.identityHashCode(top));
    }

    public static boolean mayBeOne(String text) {
        return text.matches("\\p{XDigit}+-\\p{XDigit}+");
    }

    /** Cancels the tree, and answers its path; or null if no live tree has that id. */
    public static @Nullable String cancel(RootRegistry roots, String id) {
        List<Node> found = new ArrayList<>();
        roots.walk(node -> {
            if (node.isRoot() && of(node).equals(id)) {
                found.add(node);
            }
            return found.isEmpty();
        });
        found.forEach(top -> top.cancel(CancelReason.of(CancelCause.REQUESTED, top)));
        return found.isEmpty() ? null : found.getFirst().path();
    }
}
