package dev.coppice.internal.tree;

import static java.util.Objects.requireNonNull;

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
        this.overrunEnds = Nanos.plus(root.forest.timers.now(), root.forest.times.overrun());
    }

    /** Returns true if it has cancelled the root. If not, it tries again later by itself. */
    boolean tryCancel() {
        if (ended.getAsBoolean() || root.isCancelled()) {
            return false; // A mark that an effect has lifted has an overrun of its own.
        }
        long now = root.forest.timers.now();
        Effects effects = requireNonNull(root.effects);
        Mark mark = Mark.abandoned(root);
        if (AllOrNothing.mayCut(root) && effects.tryCut(() -> root.cancel(mark))) {
            return root.mark() == mark;
        }
        if (now >= overrunEnds) {
            return root.cancel(Mark.of(CancelCause.REQUESTED, root).force());
        }
        armAt(effects.any() ? overrunEnds : now + RECHECK);
        return false;
    }

    private void armAt(long at) {
        Timers.Timer armed = root.forest.timers.schedule(at, this::tryCancel);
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
