package dev.coppice.internal.tree;

import dev.coppice.CancelCause;
import dev.coppice.internal.gate.Claimant;
import dev.coppice.internal.thread.Activity;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.util.Nanos;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One node's timeout, linked to the deadlines above it. Nodes without a timeout share their parent's. */
final class Deadline implements Runnable {

    private static final int LISTED = 20;

    final Node owner;
    final long timeout;
    private final long due;
    private final @Nullable Deadline outer;
    /** Says how long the timeout is by now, for work that earns more time as it makes progress. */
    volatile @Nullable Supplier<Duration> extension;
    private volatile Timers.@Nullable Timer timer;
    private volatile boolean disarmed;

    Deadline(Node owner, long timeout, @Nullable Deadline outer) {
        this.owner = owner;
        this.timeout = timeout;
        this.due = Nanos.plus(owner.startedAt, timeout);
        this.outer = outer;
    }

    long remaining() {
        long least = Nanos.FOREVER;
        for (Deadline each = this; each != null; each = each.outer) {
            least = Math.min(least, each.ownRemaining());
        }
        return least;
    }

    private long due() {
        Supplier<Duration> longer = extension;
        return longer == null ? due : Math.max(due, Nanos.plus(owner.startedAt, Nanos.of(longer.get())));
    }

    private long ownRemaining() {
        long at = due();
        return at == Nanos.FOREVER ? at : Math.max(0, at - owner.forest.timers.now());
    }

    void arm() {
        if (timeout == 0) {
            run();
            return;
        }
        Timers.Timer armed = owner.forest.timers.schedule(due(), this);
        timer = armed;
        if (disarmed) { // Pairs with disarm(): each writes its own field, and then reads the other's.
            armed.cancel();
        }
    }

    void disarm() {
        disarmed = true;
        Timers.Timer armed = timer;
        if (armed != null) {
            armed.cancel();
        }
    }

    /** Of deadlines that pass together the outermost counts, so a child is not blamed for its parent's. */
    @Override
    public void run() {
        if (ownRemaining() > 0) {
            arm();
            return;
        }
        if (disarmed || owner.isCancelled()) {
            return;
        }
        Deadline outermost = this;
        for (Deadline each = outer; each != null; each = each.outer) {
            if (each.ownRemaining() == 0) {
                outermost = each;
            }
        }
        outermost.expire();
        if (outermost != this) {
            owner.catchUp();
            expire(); // In case the outer node had already ended without a mark.
        }
    }

    private void expire() {
        if (owner.isCancelled()) {
            return;
        }
        List<String> unfinished = new ArrayList<>();
        Claimant tree = owner.isRequired() ? Claims.topOf(owner).claimant : null;
        TreeWalk.from(owner, node -> {
            if (node.isInnermost()) {
                Activity activity = node.activity();
                unfinished.add(node.path() + (activity == null ? "" : ", waiting for " + activity.describe()));
                if (activity != null && tree != null) {
                    tree.time.noteDeadline(activity);
                }
            }
            return unfinished.size() < LISTED;
        });
        owner.cancel(new Mark(CancelCause.DEADLINE, owner, System.nanoTime(), null, List.copyOf(unfinished)));
    }
}
