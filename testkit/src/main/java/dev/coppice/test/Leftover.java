package dev.coppice.test;

import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.util.Log;

/** Something that a run has left behind, and what to do about it. */
record Leftover(String what, String fix) {

    static Leftover task(ObservedTask task) {
        return new Leftover("the task '" + task.node.path() + "', started at " + Place.shorten(task.startedAt),
                "Spawn the task in a scope, which cancels it and waits for it. If it is meant to go on, wait for it "
                + "in the test.");
    }

    static Leftover request(Node root) {
        return new Leftover("the request '" + root.path() + "', which is still running",
                "Wait for the response inside the attempt.");
    }

    static Leftover permits(int count, Bound gate) {
        return new Leftover(count + " permit(s) of '" + Log.printable(gate.name()) + "'",
                "Release the permit in a finally block, whose try starts right after the permit is taken.");
    }

    static Leftover connection(Place borrow, boolean inTransaction) {
        return new Leftover("a connection" + (inTransaction ? " with an open transaction" : "") + ", borrowed at "
                + Place.shorten(borrow.site()), "Borrow the connection in a try-with-resources statement.");
    }

    static Leftover transaction() {
        return new Leftover("an open transaction, which is still bound to the thread",
                "Use @Transactional or a TransactionTemplate, which roll back on any exception.");
    }

    static Leftover interruptFlag() {
        return new Leftover("the thread's interrupt flag, which would fail its next wait",
                "Call Thread.currentThread().interrupt() only after catching an InterruptedException.");
    }

    static Leftover swallowed(Node task, String then) {
        return new Leftover("a swallowed cancellation: '" + task.path() + "' caught it, and " + then,
                "Let the cancellation propagate. Start a broad catch block with: if (Tasks.isCancelled()) throw e;");
    }
}
