package dev.coppice.internal.scheduler;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A worker's bounded, lock-free run queue. Only its owner pushes and pops; anybody may steal.
 *
 * <ol>
 *   <li>{@link #head} packs two positions, {@code stealing <= next <= tail}. They only grow, and may wrap.
 *   <li>Slots from {@code next} to {@code tail} hold queued items. Whoever moves {@code next} past a slot owns it.
 *   <li>Slots from {@code stealing} to {@code next} may still be read by a thief, so the owner does not reuse them.
 *       There is one thief at a time: a second one finds {@code stealing != next} and gives up.
 *   <li>Whoever takes an item clears its slot, so that the ring keeps no finished task alive.
 * </ol>
 */
final class Ring<T> {

    private static final AtomicLongFieldUpdater<Ring<?>> HEAD = headUpdater();

    private final @Nullable Object[] slots;
    private final int mask;
    private volatile long head;
    private volatile int tail;

    /** Makes a ring whose capacity is a power of two. */
    Ring(int capacity) {
        this.slots = new Object[capacity];
        this.mask = capacity - 1;
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    private static AtomicLongFieldUpdater<Ring<?>> headUpdater() {
        return (AtomicLongFieldUpdater) AtomicLongFieldUpdater.newUpdater(Ring.class, "head");
    }

    /** For the owner: adds an item, unless the ring is full. */
    boolean offer(T item) {
        int position = tail;
        if (position - stealing(head) > mask) {
            return false;
        }
        slots[position & mask] = item;
        tail = position + 1; // Publishes the slot. Pairs with the read of tail in steal().
        return true;
    }

    /** For the owner: takes the oldest item. */
    @Nullable T poll() {
        while (true) {
            long seen = head;
            int next = next(seen);
            if (next == tail) {
                return null;
            }
            int stealing = stealing(seen) == next ? next + 1 : stealing(seen);
            if (HEAD.compareAndSet(this, seen, pack(stealing, next + 1))) {
                return take(next);
            }
        }
    }

    /** Hands the older half, rounded up and at most {@code limit}, to {@code thief}, and says how many that was. */
    int steal(int limit, Consumer<T> thief) {
        long seen;
        int first;
        int count;
        do {
            seen = head;
            first = next(seen);
            int size = tail - first;
            count = Math.min(size - size / 2, limit);
            if (stealing(seen) != first || count <= 0) {
                return 0;
            }
        } while (!HEAD.compareAndSet(this, seen, pack(first, first + count)));
        for (int i = 0; i < count; i++) {
            thief.accept(take(first + i));
        }
        do { // Gives the slots back. Pairs with the read of head in offer().
            seen = head;
        } while (!HEAD.compareAndSet(this, seen, pack(next(seen), next(seen))));
        return count;
    }

    /** For the owner: how many offers are sure to succeed. */
    int room() {
        return slots.length - (tail - stealing(head));
    }

    int size() {
        int next = next(head);
        return Math.min(tail - next, slots.length);
    }

    boolean isEmpty() {
        return next(head) == tail;
    }

    @SuppressWarnings("unchecked") // Only offer() fills a slot.
    private T take(int position) {
        Object item = slots[position & mask];
        slots[position & mask] = null;
        return (T) requireNonNull(item);
    }

    private static long pack(int stealing, int next) {
        return ((long) stealing << Integer.SIZE) | Integer.toUnsignedLong(next);
    }

    private static int stealing(long head) {
        return (int) (head >>> Integer.SIZE);
    }

    private static int next(long head) {
        return (int) head;
    }
}
