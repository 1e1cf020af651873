package dev.coppice.internal.scheduler;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Holds the task that a worker woke last, which it runs next while the data they share is still in its cache. */
final class LifoSlot<T> {

    private final AtomicReference<@Nullable T> slot = new AtomicReference<>();

    /** For the owner: fills the slot, and returns what it displaced. */
    @Nullable T swap(T item) {
        return slot.getAndSet(item);
    }

    /** For the owner or a rescuer: exactly one of them gets the item. */
    @Nullable T take() {
        return isEmpty() ? null : slot.getAndSet(null);
    }

    boolean isEmpty() {
        return slot.get() == null;
    }
}
