package dev.coppice.internal.util;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A queue that anybody can leave in constant time. The caller locks; only {@link #size} may be read without. */
public final class WaitQueue<T> {

    private static final VarHandle SIZE = sizeHandle();

    private @Nullable Place<T> first;
    private @Nullable Place<T> last;

    @SuppressWarnings("UnusedVariable") // Read through SIZE.
    private int size;

    private static VarHandle sizeHandle() {
        try {
            return MethodHandles.lookup().findVarHandle(WaitQueue.class, "size", int.class);
        } catch (ReflectiveOperationException impossible) {
            throw new LinkageError(impossible.getMessage(), impossible);
        }
    }

    public Place<T> add(T value) {
        Place<T> place = new Place<>(value);
        link(place);
        return place;
    }

    private void link(Place<T> place) {
        place.queue = this;
        place.previous = last;
        if (last == null) {
            first = place;
        } else {
            last.next = place;
        }
        last = place;
        size++;
    }

    public @Nullable Place<T> firstPlace() {
        return first;
    }

    public @Nullable Place<T> lastPlace() {
        return last;
    }

    public T first() {
        return requireNonNull(first).value;
    }

    public T last() {
        return requireNonNull(last).value;
    }

    public @Nullable T pollFirst() {
        return take(first);
    }

    public @Nullable T pollLast() {
        return take(last);
    }

    private @Nullable T take(@Nullable Place<T> place) {
        if (place == null) {
            return null;
        }
        place.leave();
        return place.value;
    }

    public void forEach(Consumer<T> action) {
        for (Place<T> place = first; place != null; place = place.next) {
            action.accept(place.value);
        }
    }

    public int size() {
        return (int) SIZE.getOpaque(this);
    }

    /** Somebody's place in a queue. Running it leaves the queue. */
    public static final class Place<T> implements Runnable {
        private final T value;
        private @Nullable WaitQueue<T> queue;
        private @Nullable Place<T> previous;
        private @Nullable Place<T> next;

        /** Makes a place that is in no queue yet. */
        public Place(T value) {
            this.value = value;
        }

        public T value() {
            return value;
        }

        public @Nullable Place<T> previous() {
            return previous;
        }

        public @Nullable Place<T> next() {
            return next;
        }

        /** Goes to the end of {@code other}, which may be its own queue. */
        public void moveTo(WaitQueue<T> other) {
            leave();
            other.link(this);
        }

        @Override
        public void run() {
            leave();
        }

        /** Leaves the queue, and says whether it was still in it. */
        public boolean leave() {
            if (queue == null) {
                return false;
            }
            if (previous == null) {
                queue.first = next;
            } else {
                previous.next = next;
            }
            if (next == null) {
                queue.last = previous;
            } else {
                next.previous = previous;
            }
            queue.size--;
            queue = null;
            previous = null;
            next = null;
            return true;
        }
    }
}
