package dev.coppice.internal.tree;

import static java.util.Objects.requireNonNull;

import dev.coppice.Body;
import dev.coppice.internal.report.TreeTime;
import dev.coppice.internal.thread.Activity;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.spi.Leaf;
import org.jspecify.annotations.Nullable;

/**
 * A thread's stay in a {@link Leaf}: what it is seen to wait for, and the hook that stops it. A node keeps one for its
 * next call. So another thread that has just read it as the node's activity may find a later leaf in it, or none.
 */
final class LeafCall extends Hook implements Activity {

    /** Published by the thread's activity, and by the node's hooks. */
    private @Nullable Leaf leaf;
    private TreeTime.@Nullable Part part;

    private LeafCall(Node node) {
        super(node);
    }

    /** Runs {@code body} on {@code thread}, which is the caller's, and is in {@code node}. */
    static <T extends @Nullable Object, X extends Throwable> T run(
            Node node, ThreadState thread, Leaf leaf, Body<T, X> body) throws X {
        NodeCaller caller = NodeCaller.forNode(node);
        LeafCall call = caller.idleCall == null ? new LeafCall(node) : caller.idleCall;
        caller.idleCall = null;
        Activity outer = thread.activity();
        TreeTime.Part around = outer instanceof LeafCall other ? other.part : null;
        call.leaf = leaf;
        call.part = leaf.isTimed() ? call.begin(leaf, around) : null;
        thread.announce(call);
        T result;
        try {
            result = call.<T, X>around(thread, body);
        } finally {
            thread.announce(outer);
            call.end(around);
        }
        call.leaf = null;
        caller.idleCall = call;
        return result;
    }

    /** A leaf around this one pauses meanwhile, because the innermost knows best what it waits for. */
    private TreeTime.Part begin(Leaf timed, TreeTime.@Nullable Part around) {
        long now = node.context.timers().now();
        TreeTime.Part begun = node.root().time().begin(timed.kind(), timed.subject(), now);
        if (around != null) {
            around.end(now);
        }
        return begun;
    }

    private void end(TreeTime.@Nullable Part around) {
        if (part != null) {
            long now = node.context.timers().now();
            part.end(now);
            if (around != null) {
                around.resume(now);
            }
        }
    }

    @Nullable Leaf leaf() {
        return leaf;
    }

    @Override
    void cancel() throws Exception {
        requireNonNull(leaf).cancel();
    }

    @Override
    boolean wasStopped() {
        return requireNonNull(leaf).wasStopped();
    }

    @Override
    public String kind() {
        return leaf instanceof Leaf current ? current.kind() : "call";
    }

    @Override
    public @Nullable String subject() {
        return leaf instanceof Leaf current ? current.subject() : null;
    }

    @Override
    public boolean mayHideEffects() {
        return !(leaf instanceof Leaf current && current.reportsEffects());
    }
}
