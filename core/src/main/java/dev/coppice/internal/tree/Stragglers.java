package dev.coppice.internal.tree;

import dev.coppice.internal.timer.Nanos;
import java.util.concurrent.TimeUnit;

/**
 * Looks after cancelled work that goes on. It interrupts again a thread that has swallowed its interrupt, and finishes
 * a cancellation that a full heap left half done. Cancelling pays only for one flag: the watchdog does the rest.
 */
public final class Stragglers {

    private static final long LONGEST_PAUSE = TimeUnit.SECONDS.toNanos(1);

    private final Forest forest;
    private final long repeatAfter;
    /** Set after each mark, and cleared before each walk. */
    private volatile boolean possible;
    private long lastWalk = System.nanoTime();

    Stragglers(Forest forest, long repeatAfter) {
        this.forest = forest;
        this.repeatAfter = repeatAfter;
    }

    void expect() {
        if (!possible) {
            possible = true;
        }
    }

    /** For the watchdog. Once shutdown has cancelled everything, it decides itself when to interrupt again. */
    public void chaseIfDue() {
        if (possible && System.nanoTime() - lastWalk >= Math.min(LONGEST_PAUSE, repeatAfter / 4)) {
            lastWalk = System.nanoTime();
            chase(forest.isCancelling() ? Nanos.FOREVER : repeatAfter);
        }
    }

    /** Interrupts each cancelled thread now, unless interrupts are never repeated. */
    public void chaseNow() {
        chase(repeatAfter == Nanos.FOREVER ? repeatAfter : 0);
    }

    private void chase(long quietFor) {
        possible = false;
        try {
            forest.walk(node -> visit(node, quietFor));
        } catch (OutOfMemoryError stillFull) {
            possible = true;
            throw stillFull;
        }
    }

    private boolean visit(Node node, long quietFor) {
        if (!node.isShield() && node.parent != null && node.parent.mark() instanceof Mark above) {
            node.cancel(above);
        }
        if (node.isCancelled()) {
            expect();
            if (node.strand instanceof Strand strand && strand.node == node) {
                forest.courier.execute(() -> strand.chase(quietFor));
            }
        }
        return true;
    }
}
