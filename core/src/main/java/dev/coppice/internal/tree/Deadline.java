package dev.coppice.internal.tree;

import dev.coppice.internal.thread.Activity;
import dev.coppice.internal.thread.Effects;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.util.Nanos;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One node's timeout, linked to the deadlines above it. Nodes without a timeout share their parent's. */
final class Deadline implements Runnable {

    private static final int LISTED = 20;
    // How soon an all-or-nothing root is looked at again, if it could be neither cut nor spared.
    private static final long FIRST_RECHECK = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long LAST_RECHECK = TimeUnit.MILLISECONDS.toNanos(50);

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

    /** Returns the time for which a call that {@code caller} starts now may run, with the overruns that it gets. */
    long remainingFor(Node caller, boolean effect) {
        long least = Nanos.FOREVER;
        boolean shared = false;
        Node node = caller;
        for (Deadline each = this; each != null; each = each.outer) {
            for (; !shared && node != null && node != each.owner.parent; node = node.parent) {
                shared = SharedWork.runsIn(node);
            }
            long at = each.due(shared || (each.effects() instanceof Effects done && (effect || done.any())));
            least = Math.min(least, each.until(at));
        }
        return least;
    }

    /** Returns the effects that put this deadline off, if it is an all-or-nothing root's. */
    private @Nullable Effects effects() {
        return owner.isRoot() && owner.effects().isAllOrNothing() ? owner.effects() : null;
    }

    private long due() {
        return due(effects() instanceof Effects effects && effects.any());
    }

    private long due(boolean withOverrun) {
        Supplier<Duration> longer = extension;
        long at = longer == null ? due : Math.max(due, Nanos.plus(owner.startedAt, Nanos.of(longer.get())));
        return withOverrun ? Nanos.plus(at, owner.context.cancellations().times().overrun()) : at;
    }

    private long until(long at) {
        return at == Nanos.FOREVER ? at : Math.max(0, at - owner.context.timers().now());
    }

    private long ownRemaining() {
        return until(due());
    }

    void arm() {
        if (timeout == 0) {
            run();
        } else {
            armAt(due());
        }
    }

    private void armAt(long at) {
        Timers.Timer armed = owner.context.timers().schedule(at, this);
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
            armAt(due());
            return;
        }
        if (disarmed || isMoot()) {
            return;
        }
        Deadline outermost = this;
        for (Deadline each = outer; each != null; each = each.outer) {
            if (each.ownRemaining() == 0) {
                outermost = each;
            }
        }
        if (outermost != this) {
            outermost.expire();
            owner.catchUp();
        }
        if (!expire()) { // Also after an outer one, whose node may have ended, or whose reason may be held off.
            long now = owner.context.timers().now();
            armAt(now + Math.clamp((now - due) / 4, FIRST_RECHECK, LAST_RECHECK));
        }
    }

    /** Its root's conditional reason may yet be suspended, so a timeout beneath that still counts. */
    private boolean isMoot() {
        return owner.cancelReason() instanceof CancelReason reason
                && (!reason.isConditional() || reason.origin() == owner);
    }

    /** Returns false if it is an all-or-nothing root's, and that cannot be cut at this moment. */
    boolean expire() {
        if (isMoot()) {
            return true;
        }
        Effects effects = effects();
        if (effects == null) {
            owner.cancel(CancelReason.deadline(owner, unfinished(), false));
            return true;
        }
        if (until(due(true)) == 0) {
            owner.cancel(CancelReason.deadline(owner, unfinished(), false).force());
            return true;
        }
        if (!AllOrNothing.mayCut(owner)) {
            return false;
        }
        CancelReason reason = CancelReason.deadline(owner, unfinished(), true);
        return effects.tryCut(() -> owner.cancel(reason));
    }

    private List<String> unfinished() {
        List<String> unfinished = new ArrayList<>();
        boolean required = owner.isRequired();
        TreeWalk.from(owner, node -> {
            if (node.isInnermost()) {
                Activity activity = node.activity();
                unfinished.add(node.path() + (activity == null ? "" : ", waiting for " + activity.describe()));
                if (activity != null && required) {
                    owner.root().time().noteDeadline(activity);
                }
            }
            return unfinished.size() < LISTED;
        });
        return List.copyOf(unfinished);
    }
}
