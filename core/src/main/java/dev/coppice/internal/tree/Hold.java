package dev.coppice.internal.tree;

import org.jspecify.annotations.Nullable;

/**
 * A permit or pool thread that a piece of code holds, linked to those held further out. A task inherits its spawner's
 * chain, which is how a nested request is told from an unrelated one.
 */
public final class Hold {

    private final Object resource;
    /** Plain: it only ever moves past released holds, so a stale read is as good. */
    @Nullable Hold outer;
    /** Plain: a child that reads it late is refused where it could have waited, which it had to expect anyway. */
    private boolean released;

    Hold(Object resource, @Nullable Hold outer) {
        this.resource = resource;
        this.outer = outer;
        // Tasks that spawn their successors would otherwise grow the chain without end.
        for (Hold kept = this; kept != null; ) {
            Hold next = kept.outer;
            while (next != null && next.released) {
                next = next.outer;
            }
            kept.outer = next;
            kept = next;
        }
    }

    void release() {
        released = true;
    }

    Runnable releasedWith(Runnable giveBack) {
        return () -> {
            release();
            giveBack.run();
        };
    }

    static boolean includes(@Nullable Hold chain, Object resource) {
        for (Hold hold = chain; hold != null; hold = hold.outer) {
            if (hold.resource == resource && !hold.released) {
                return true;
            }
        }
        return false;
    }
}
