package dev.coppice.internal.tree;

import dev.coppice.CancellationToken;
import dev.coppice.internal.report.TreeTime;
import dev.coppice.internal.thread.Activity;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.timer.Timers;
import java.util.Comparator;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The calls that were started for a node, and that its thread may be waiting for in a library. Thread-safe. */
final class PendingCalls {

    private final Set<Call> open = ConcurrentHashMap.newKeySet();

    /**
     * Returns what a node's thread is known to wait for or else, if it is parked on something, an open call or what a
     * job of its root waits for.
     */
    static @Nullable Activity activityOf(ThreadState thread, Node node) {
        Activity known = thread.activity();
        if (known != null || thread.javaThread().getState() == Thread.State.RUNNABLE) {
            return known;
        }
        if (node.caller instanceof NodeCaller caller && caller.pendingCalls instanceof PendingCalls calls
                && calls.open.stream().max(Comparator.comparingLong(call -> call.since)).orElse(null)
                        instanceof Call latest) {
            return latest;
        }
        return node.root().startedJobs() == null || LockSupport.getBlocker(thread.javaThread()) == null ? null
                : node.root().time().openWaits().stream().findFirst().orElse(null);
    }

    CancellationToken.Registration add(Node node, String kind, @Nullable String subject) {
        Timers clock = node.context.timers();
        Call call = new Call(kind, subject, clock.now());
        TreeTime.Part part = node.root().time().begin(kind, subject, call.since);
        open.add(call);
        return () -> {
            if (open.remove(call)) {
                part.end(clock.now());
            }
        };
    }

    /** Not a record, since two that began in the same instant are two. */
    private static final class Call implements Activity {
        final long since;
        private final String kind;
        private final @Nullable String subject;

        Call(String kind, @Nullable String subject, long since) {
            this.kind = kind;
            this.subject = subject;
            this.since = since;
        }

        @Override
        public String kind() {
            return kind;
        }

        @Override
        public @Nullable String subject() {
            return subject;
        }
    }
}
