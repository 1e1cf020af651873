package dev.coppice.internal.tree;

import dev.coppice.CancelCause;
import java.util.concurrent.locks.LockSupport;

/** A wait that cancellation does not end: for a scope's children, or for a hook that is running. */
abstract class FirmWait extends Wait {

    FirmWait(Strand strand) {
        super(strand);
    }

    @Override
    final boolean isCancellable() {
        return false;
    }

    /** Parks until ready. Somebody else's interrupt cancels the innermost node, and is restored afterwards. */
    final void awaitFirmly() {
        strand.holdInterrupts();
        Activity outer = strand.announce(this);
        boolean interrupted = false;
        while (!isReady()) {
            Node node = strand.node;
            if ((interrupted || strand.interruptOwed) && node != null && !node.isCancelled()) {
                node.cancel(Mark.of(CancelCause.INTERRUPTED, node));
                continue;
            }
            LockSupport.park(this);
            interrupted |= Thread.interrupted();
            strand.endTurn();
        }
        strand.activity = outer;
        if (interrupted) {
            strand.thread.interrupt(); // Whoever closed the gate first knows whose it is.
        }
        strand.allowInterrupts();
    }
}
