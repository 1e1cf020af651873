package dev.coppice.internal.tree;

import dev.coppice.CancelCause;
import dev.coppice.internal.util.Log;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The first event that befell a node. One mark is shared by the whole subtree that it reached.
 *
 * @param origin the node where it happened
 * @param at when, by {@link System#nanoTime}
 * @param failure what failed the origin, if anything did
 * @param unfinished for a deadline, what was still going on beneath the origin
 */
public record Mark(CancelCause cause, Node origin, long at, @Nullable Throwable failure, List<String> unfinished) {

    public static Mark of(CancelCause cause, Node origin) {
        return new Mark(cause, origin, System.nanoTime(), null, List.of());
    }

    static Mark failed(Node origin, Throwable failure) {
        return new Mark(CancelCause.SIBLING_FAILED, origin, System.nanoTime(), failure, List.of());
    }

    /** Whether {@code node} ran into its own timeout, as opposed to an ancestor's. */
    public boolean isTimeoutOf(Node node) {
        return cause == CancelCause.DEADLINE && origin == node;
    }

    /** What failed {@code node} itself; null if the mark has another cause, or came from above. */
    @Nullable Throwable failureOf(Node node) {
        return origin == node ? failure : null;
    }

    /** Says in a sentence why {@code node} was cancelled. */
    String explain(Node node) {
        return node.path() + " was cancelled because " + reason() + ".";
    }

    private String reason() {
        String name = Log.printable(origin.name());
        return switch (cause) {
            case REQUESTED -> "cancellation of '" + name + "' was requested";
            case DEADLINE -> "the deadline of '" + name + "' passed";
            case SIBLING_FAILED -> "something in '" + name + "' failed";
            case INTERRUPTED -> "the thread of '" + name + "' was interrupted";
            case SHUTDOWN -> "the runtime is shutting down";
        };
    }
}
