package dev.coppice.internal.gate;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Times every wait in a gate's line, however it ends. It is written under the gate's lock, and read without. */
final class WaitTimer {

    private final AtomicLong grantedNanos = new AtomicLong();
    private final AtomicLong unservedNanos = new AtomicLong();
    private final AtomicLong unserved = new AtomicLong();
    private final AtomicLong withdrawn = new AtomicLong();

    void granted(long nanos) {
        add(grantedNanos, nanos);
    }

    void evicted(long nanos) {
        add(unserved, 1);
        add(unservedNanos, nanos);
    }

    void withdrawn(long nanos) {
        evicted(nanos);
        add(withdrawn, 1);
    }

    long withdrawn() {
        return withdrawn.get();
    }

    private static void add(AtomicLong total, long more) {
        total.setRelease(total.getPlain() + more);
    }

    /** The waits that ended without a permit. */
    long unserved() {
        return unserved.get();
    }

    Duration ofGranted() {
        return Duration.ofNanos(grantedNanos.get());
    }

    Duration total() {
        return ofGranted().plusNanos(unservedNanos.get());
    }
}
