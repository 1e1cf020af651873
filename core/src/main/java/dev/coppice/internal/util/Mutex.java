package dev.coppice.internal.util;

import java.util.concurrent.locks.AbstractQueuedSynchronizer;

/**
 * The lock of a limit, pool or channel. It is held for a few instructions, never around user code, and never taken by a
 * worker, the timer or the watchdog. So a contender spins briefly before it parks.
 */
public final class Mutex extends AbstractQueuedSynchronizer {

    private static final int SPINS = 64;

    public void lock() {
        for (int i = 0; i < SPINS; i++) {
            if (tryAcquire(1)) {
                return;
            }
            Thread.onSpinWait();
        }
        acquire(1);
    }

    public void unlock() {
        release(1);
    }

    @Override
    protected boolean tryAcquire(int unused) {
        return getState() == 0 && compareAndSetState(0, 1);
    }

    @Override
    protected boolean tryRelease(int unused) {
        setState(0);
        return true;
    }
}
