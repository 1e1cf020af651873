package dev.coppice.internal.tree;

import dev.coppice.internal.thread.InterruptDispatcher;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.util.Nanos;
import java.util.concurrent.TimeUnit;

/**
 * Looks after cancelled work that goes on. It interrupts again a thread that has swallowed its interrupt, and finishes
 * a cancellation that shared work has held off. Cancelling pays only for one flag: the watchdog does the rest.
 */
public final class CancellationChaser {

    private static final long LONGEST_PAUSE = TimeUnit.SECONDS.toNanos(1);

    private final RootRegistry roots;
    private final InterruptDispatcher dispatcher;
    private final long repeatAfter;
    /** Set after each cancellation, and cleared before each walk. */
    private volatile boolean possible;
    /** Set during each walk, and after one that has found some. */
    private volatile boolean found;
    private volatile boolean forcesAll;
    private long lastWalk = System.nanoTime();

    CancellationChaser(RootRegistry roots, InterruptDispatcher dispatcher, long repeatAfter) {
        this.roots = roots;
        this.dispatcher = dispatcher;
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
            chase(roots.isCancelling() ? Nanos.FOREVER : repeatAfter);
        }
    }

    /** Returns false if no live work has been cancelled, which spares a search for it. */
    public boolean mayHaveWork() {
        return possible || found; // In this order, the reverse of that in chase().
    }

    boolean forcesAll() {
        return forcesAll;
    }

    /** Interrupts each cancelled thread now, wherever it is. One that has noticed is spared if none is repeated. */
    public void chaseNow() {
        forcesAll = true;
        chase(repeatAfter == Nanos.FOREVER ? repeatAfter : 0);
    }

    private void chase(long quietFor) {
        found = true;
        possible = false;
        try {
            roots.walk(node -> visit(node, quietFor));
            found = possible;
        } catch (Error failure) {
            possible = true; // The watchdog outlives it, and must walk again.
            throw failure;
        }
    }

    /** The dispatcher does the work, which can take a lock that a stalled task holds. */
    private boolean visit(Node node, long quietFor) {
        CancelReason reason = node.cancelReason();
        if (reason == null && !node.isShield() && node.parent != null
                && node.parent.cancelReason() instanceof CancelReason above) {
            expect();
            dispatcher.execute(() -> node.inherit(above));
        } else if (reason != null && (node instanceof ScopeNode || reason.failureOf(node) == null)) {
            expect(); // A task that has failed by itself was not cancelled, though what wraps its body may still run.
            dispatcher.execute(() -> {
                node.fireHooks();
                if (node.thread instanceof ThreadState thread && thread.work() == node) {
                    thread.chase(quietFor);
                }
            });
        }
        return true;
    }
}
