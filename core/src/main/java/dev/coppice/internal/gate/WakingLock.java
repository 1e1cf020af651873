package dev.coppice.internal.gate;

import dev.coppice.internal.util.Mutex;
import org.jspecify.annotations.Nullable;

/** A gate's lock. Whoever releases it wakes the waiters that were granted, refused or withdrawn under it. */
final class WakingLock {

    private final Mutex mutex = new Mutex();
    private @Nullable Waiter first;
    private @Nullable Waiter last;

    void lock() {
        mutex.lock();
    }

    void wakeLater(Waiter waiter) {
        if (last == null) {
            first = waiter;
        } else {
            last.nextToWake = waiter;
        }
        last = waiter;
    }

    void unlockAndWake() {
        Waiter waiter = first;
        first = null;
        last = null;
        mutex.unlock();
        while (waiter != null) {
            Waiter next = waiter.nextToWake;
            waiter.nextToWake = null;
            waiter.wake();
            waiter = next;
        }
    }
}
