package dev.coppice.internal.timer;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A hierarchical timing wheel, for one thread. Adding and removing take constant time.
 *
 * <ol>
 *   <li>An entry's level is the highest base-64 digit in which its tick differs from {@link #elapsed}, and its slot is
 *       that digit. So every occupied slot lies ahead of the present, and nothing wraps.
 *   <li>The first occupied slot of the lowest occupied level is therefore the next thing to happen.
 *   <li>Reaching a slot fires its entries that are due, and files the others at a lower level.
 * </ol>
 */
final class TimerWheel<E extends TimerWheel.Entry> {

    private static final int DIGIT = 6;
    private static final int SLOTS = 1 << DIGIT;
    private static final int LEVELS = 8;
    private static final int UNFILED = -1;

    private final @Nullable Entry[] slots = new Entry[LEVELS * SLOTS];
    private final long[] occupied = new long[LEVELS];
    private final Consumer<E> fire;
    private long elapsed;

    TimerWheel(Consumer<E> fire) {
        this.fire = fire;
    }

    /** Files an entry, or fires it if its tick has been reached. */
    @SuppressWarnings("unchecked") // Only an E is ever added.
    void add(Entry entry) {
        if (entry.tick <= elapsed) {
            fire.accept((E) entry);
            return;
        }
        int level = (Long.SIZE - 1 - Long.numberOfLeadingZeros(entry.tick ^ elapsed)) / DIGIT;
        int slot = (int) (entry.tick >>> (level * DIGIT)) & (SLOTS - 1);
        entry.index = level * SLOTS + slot;
        Entry first = slots[entry.index];
        entry.next = first;
        if (first != null) {
            first.previous = entry;
        }
        slots[entry.index] = entry;
        occupied[level] |= 1L << slot;
    }

    void remove(Entry entry) {
        if (entry.index == UNFILED) {
            return;
        }
        if (entry.next != null) {
            entry.next.previous = entry.previous;
        }
        if (entry.previous != null) {
            entry.previous.next = entry.next;
        } else {
            slots[entry.index] = entry.next;
            if (entry.next == null) {
                occupied[entry.index / SLOTS] &= ~(1L << (entry.index % SLOTS));
            }
        }
        entry.index = UNFILED;
        entry.previous = null;
        entry.next = null;
    }

    /** Fires everything that is due at or before {@code tick}, earlier ticks first. */
    void advance(long tick) {
        for (int index = nextIndex(); index != UNFILED && startOf(index) <= tick; index = nextIndex()) {
            elapsed = startOf(index);
            for (Entry entry = slots[index]; entry != null; entry = slots[index]) {
                remove(entry);
                add(entry);
            }
        }
        elapsed = Math.max(elapsed, tick);
    }

    /** The next tick at which {@link #advance} has work, or {@code Long.MAX_VALUE}. */
    long nextTick() {
        int index = nextIndex();
        return index == UNFILED ? Long.MAX_VALUE : startOf(index);
    }

    private int nextIndex() {
        for (int level = 0; level < LEVELS; level++) {
            if (occupied[level] != 0) {
                return level * SLOTS + Long.numberOfTrailingZeros(occupied[level]);
            }
        }
        return UNFILED;
    }

    private long startOf(int index) {
        int shift = index / SLOTS * DIGIT;
        return (elapsed & -(1L << (shift + DIGIT))) + ((long) (index % SLOTS) << shift);
    }

    /** Something that is due at a tick below 2^48. */
    static class Entry {
        final long tick;
        private int index = UNFILED;
        private @Nullable Entry previous;
        private @Nullable Entry next;

        Entry(long tick) {
            this.tick = tick;
        }
    }
}
