package dev.coppice.internal.tree;

import dev.coppice.internal.thread.Cleanup;
import dev.coppice.internal.thread.Effects;
import dev.coppice.internal.thread.ThreadState;
import org.jspecify.annotations.Nullable;

/** How the nodes of an all-or-nothing root agree on its cut. Its {@link Effects} decide whether there is one. */
public final class AllOrNothing {

    private AllOrNothing() {}

    /** Returns false while {@code root} has an effect, or a part of it would go on after a cut and might have one. */
    static boolean mayCut(Node root) {
        return root.effects().mayBeCut()
                && TreeWalk.from(root, node -> !node.isShield() && !SharedWork.runsIn(node));
    }

    /** Gives {@code node} the reason of a cut that has been decided on, and returns true if one still holds. */
    public static boolean catchUp(@Nullable Node node) {
        if (node == null || !node.effects().helpCut()) {
            return false;
        }
        node.catchUp();
        return true;
    }

    /** Throws if the root of {@code thread}, which is the caller's, has just been cut and its code does not know. */
    public static void throwIfJustCut(ThreadState thread) {
        if (Node.on(thread) instanceof Node node && catchUp(node) && node.mustStop()
                && !thread.askCleanup(Cleanup::isNoticed)) {
            throw thread.cancellation(); // Other tasks of the root may have stopped already.
        }
    }
}
