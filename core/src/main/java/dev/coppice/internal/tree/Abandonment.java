package dev.coppice.internal.tree;

import dev.coppice.CancelCause;
import dev.coppice.internal.thread.Effects;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.util.Nanos;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Cancels an all-or-nothing root whose client has gone: as soon as it may be cut, or else after the overrun. */
final class Abandonment {

    private static final long RECHECK = TimeUnit.MILLISECONDS.toNanos(20);

    private final Node root;
    private final BooleanSupplier ended;
    private final long overrunEnds;
    private volatile Timers.@Nullable Timer timer;

    Abandonment(Node root, BooleanSupplier ended) {
        this.root = root;
        this.ended = ended;
        this.overrunEnds = Nanos.plus(root.context.timers().now(), root.context.cancellations().times().overrun());
    }

    /** Returns true if it has cancelled the root. If not, it tries again later by itself. */
    boolean tryCancel() {
        if (ended.getAsBoolean() || root.isCancelled()) {
            return false; // A reason that an effect has suspended has an overrun of its own.
        }
        long now = root.context.timers().now();
        Effects effects = root.effects();
        CancelReason reason = CancelReason.abandoned(root);
        if (AllOrNothing.mayCut(root) && effects.tryCut(() -> root.cancel(reason))) {
            return root.cancelReason() == reason;
        }
        if (now >= overrunEnds) {
            return root.cancel(CancelReason.of(CancelCause.REQUESTED, root).force());
        }
        armAt(effects.any() ? overrunEnds : now + RECHECK);
        return false;
    }

    private void armAt(long at) {
        Timers.Timer armed = root.context.timers().schedule(at, this::tryCancel);
        timer = armed;
        if (ended.getAsBoolean()) {
            armed.cancel();
        }
    }

    void disarm() {
        if (timer instanceof Timers.Timer armed) {
            armed.cancel();
        }
    }
}
