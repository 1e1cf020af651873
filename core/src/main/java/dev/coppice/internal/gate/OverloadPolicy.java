package dev.coppice.internal.gate;

import dev.coppice.internal.util.Nanos;
import dev.coppice.spi.Permit;
import org.jspecify.annotations.Nullable;

/** Detects that one gate is overloaded, and chooses whom it rejects. The defaults never do. Times are nanoseconds. */
public interface OverloadPolicy {
    /** For a gate at which no request waits. */
    OverloadPolicy NONE = new OverloadPolicy() {};

    /** A root has taken a permit, joined the queue or been rejected. The gate's lock is not held. */
    default void onArrived(Requester requester) {}

    /** Returns how long a newcomer can wait and still finish, or zero if its turn would come later. Under the lock. */
    default long slack(PermitRequest request, long now) {
        return Nanos.FOREVER;
    }

    /** Returns how much of the queue a waiter takes up, by how long it will hold its permit. Under the lock. */
    default int weight(@Nullable Requester requester) {
        return Flow.WHOLE;
    }

    /** A waiter has been rejected because its slack ran out. Under the lock. */
    default void onTooLate(PermitRequest request, long now) {}

    /** An interactive waiter has been rejected at the gate's longest wait. Under the lock. */
    default void onWaitedTooLong(long now) {}

    /** An interactive waiter has joined the queue. Under the lock, so this may call {@link PermitGate#shed}. */
    default void onQueued(Waiter waiter, long now) {}

    /** A waiter has left the queue. Under the lock. */
    default void onDequeued() {}

    /** A permit has come back, and has not been handed on yet. The gate's lock is not held. */
    default void onReleased(@Nullable Requester holder, long held, Permit.Outcome outcome, long now) {}

    default boolean isOverloaded() {
        return false;
    }

    default boolean wasOverloadedWithin(long span) {
        return false;
    }
}
