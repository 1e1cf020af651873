package dev.coppice.internal.channel;

import static java.util.Objects.requireNonNull;

import dev.coppice.channel.Channel;
import dev.coppice.channel.ChannelClosedException;
import dev.coppice.channel.Overflow;
import dev.coppice.channel.Received;
import dev.coppice.channel.Sender;
import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.report.Refusals;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.util.CancelPoint;
import dev.coppice.internal.util.Mutex;
import dev.coppice.internal.util.Nanos;
import dev.coppice.internal.util.WaitQueue;
import dev.coppice.snapshot.ChannelSnapshot;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Channel}: a buffer and two queues of offers, under one lock.
 *
 * <ol>
 *   <li>Receivers wait only while the buffer is empty, and senders only while it is full. An item goes straight to a
 *       waiting receiver, and a freed slot straight to a waiting sender, so nobody can jump the queue.
 *   <li>An offer in a queue may already have lost, or given up. It then cannot {@link Offer#win win}, and is dropped.
 *   <li>An offer that is being posted wins for itself first, and only then moves an item, which by the first rule
 *       cannot fail. So no step needs two locks or two claims at once.
 * </ol>
 */
public final class BoundedChannel<T> implements Channel<T>, Bound {

    private static final int MAX_CAPACITY = 100_000_000;

    private final String name;
    private final int capacity;
    private final Overflow overflow;
    private final Consumer<Object> onExhausted;
    private final Mutex mutex = new Mutex();
    private final Deque<T> buffer = new ArrayDeque<>();
    private final WaitQueue<Receive> receivers = new WaitQueue<>();
    private final WaitQueue<Send> senders = new WaitQueue<>();
    private final AtomicInteger depth = new AtomicInteger();
    private final Refusals refusals = new Refusals();
    private final AtomicLong waits = new AtomicLong();
    private final AtomicLong dropped = new AtomicLong();
    private int handles;
    private volatile boolean ended;
    private volatile @Nullable Throwable failure;

    /** Makes a channel that runs {@code onExhausted}, perhaps repeatedly, once it has ended and is empty. */
    public BoundedChannel(String name, int capacity, Overflow overflow, Consumer<Object> onExhausted) {
        if (capacity < 1 || capacity > MAX_CAPACITY) {
            throw new IllegalArgumentException(
                    "Channel '" + name + "' needs a capacity from 1 to " + MAX_CAPACITY + ", not " + capacity + ".");
        }
        this.name = name;
        this.capacity = capacity;
        this.overflow = requireNonNull(overflow, "overflow");
        this.onExhausted = onExhausted;
    }

    private boolean canPut() {
        return buffer.size() < capacity || overflow == Overflow.DROP_OLDEST;
    }

    private void put(T item) {
        for (Receive receiver = receivers.pollFirst(); receiver != null; receiver = receivers.pollFirst()) {
            receiver.item = item;
            if (receiver.win()) {
                return;
            }
        }
        if (buffer.size() == capacity) {
            buffer.removeFirst();
            dropped.incrementAndGet();
        }
        buffer.addLast(item);
        depth.setRelease(buffer.size());
    }

    private @Nullable T take() {
        T item = buffer.pollFirst();
        for (Send sender; item != null && (sender = senders.pollFirst()) != null; ) {
            if (sender.win()) {
                buffer.addLast(sender.item);
                break;
            }
        }
        depth.setRelease(buffer.size());
        if (ended && buffer.isEmpty()) {
            onExhausted.accept(this);
        }
        return item;
    }

    @Override
    public Optional<T> receive() {
        ThreadState thread = ThreadState.current();
        CancelPoint point = thread.beginWait(CancelPoint.Kind.RECEIVE, name);
        Receive offer = new Receive(new Choice(thread, name));
        offer.awaitAlone(Nanos.FOREVER);
        point.after();
        return offer.result();
    }

    @Override
    public Received<T> receive(Duration timeout) {
        ThreadState thread = ThreadState.current();
        CancelPoint point = thread.beginWait(CancelPoint.Kind.RECEIVE, name);
        Receive offer = new Receive(new Choice(thread, name));
        boolean won = offer.awaitAlone(Nanos.of(timeout));
        point.after();
        if (!won) {
            return new Received.Empty<>();
        }
        return offer.result().<Received<T>>map(Received.Item::new).orElseGet(Received.Ended::new);
    }

    @Override
    public Received<T> tryReceive() {
        ThreadState.current().spend();
        mutex.lock();
        try {
            T item = take();
            if (item != null) {
                return new Received.Item<>(item);
            }
            if (failure != null) {
                throw closed();
            }
            return ended ? new Received.Ended<>() : new Received.Empty<>();
        } finally {
            mutex.unlock();
        }
    }

    @Override
    public List<T> receiveBatch(int max) {
        if (max < 1) {
            throw new IllegalArgumentException("A batch needs room for at least 1 item, not " + max + ".");
        }
        List<T> batch = new ArrayList<>();
        receive().ifPresent(batch::add);
        mutex.lock();
        try {
            for (T item; !batch.isEmpty() && batch.size() < max && (item = take()) != null; ) {
                batch.add(item);
            }
        } finally {
            mutex.unlock();
        }
        return batch;
    }

    @Override
    public Sender<T> sender() {
        mutex.lock();
        try {
            if (ended) {
                throw closed();
            }
            handles++;
            return new ChannelSender<>(this);
        } finally {
            mutex.unlock();
        }
    }

    Sender.Result offer(T item) {
        mutex.lock();
        try {
            if (ended) {
                return Sender.Result.CLOSED;
            }
            if (!canPut()) {
                return Sender.Result.FULL;
            }
            put(item);
            return Sender.Result.SENT;
        } finally {
            mutex.unlock();
        }
    }

    /** Sends that were already waiting on a closed handle still get their turn. */
    void senderClosed() {
        mutex.lock();
        try {
            if (--handles == 0) {
                end();
            }
        } finally {
            mutex.unlock();
        }
    }

    @Override
    public void fail(Throwable cause) {
        close(requireNonNull(cause, "cause"));
    }

    @Override
    public void close() {
        close(null);
    }

    private void close(@Nullable Throwable cause) {
        mutex.lock();
        try {
            if (!ended) {
                failure = cause;
            }
            for (Send sender = senders.pollFirst(); sender != null; sender = senders.pollFirst()) {
                sender.rejected = true;
                sender.win();
            }
            end();
        } finally {
            mutex.unlock();
        }
    }

    private void end() {
        ended = true;
        for (Receive receiver = receivers.pollFirst(); receiver != null; receiver = receivers.pollFirst()) {
            receiver.win();
        }
        if (buffer.isEmpty()) {
            onExhausted.accept(this);
        }
    }

    private void leave(WaitQueue.@Nullable Place<?> place) {
        if (place != null) {
            mutex.lock();
            try {
                place.leave();
            } finally {
                mutex.unlock();
            }
        }
    }

    ChannelClosedException closed() {
        Throwable cause = failure;
        return new ChannelClosedException(
                "Channel '" + name + (cause == null ? "' is closed." : "' has failed: " + cause), cause);
    }

    public boolean hasEnded() {
        return ended;
    }

    boolean refusesWhenFull() {
        return overflow == Overflow.REFUSE;
    }

    public ChannelSnapshot snapshot() {
        return new ChannelSnapshot(
                size(), capacity, senders.size(), receivers.size(), waits.get(), refusals.count(), dropped.get());
    }

    @Override
    public int size() {
        return depth.get();
    }

    @Override
    public int capacity() {
        return capacity;
    }

    @Override
    public Kind kind() {
        return Kind.CHANNEL;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public int inUse() {
        return size();
    }

    @Override
    public int waiting() {
        return senders.size();
    }

    @Override
    public int maxWaiting() {
        return Integer.MAX_VALUE;
    }

    @Override
    public Refusals refusals() {
        return refusals;
    }

    @Override
    public String remedy() {
        return "Add receivers or speed them up; more capacity helps only with bursts.";
    }

    final class Receive extends Offer {
        private @Nullable T item;
        private WaitQueue.@Nullable Place<Receive> place;

        Receive(Choice choice) {
            super(choice);
        }

        @Override
        void post() {
            mutex.lock();
            try {
                if (buffer.isEmpty() && !ended) {
                    place = receivers.add(this);
                } else if (win()) {
                    item = take();
                }
            } finally {
                mutex.unlock();
            }
        }

        @Override
        void retract() {
            leave(place);
        }

        /** What the winner got. */
        Optional<T> result() {
            if (item == null && failure != null) {
                throw closed();
            }
            return Optional.ofNullable(item);
        }
    }

    final class Send extends Offer {
        private final ChannelSender<T> handle;
        private final T item;
        private boolean rejected;
        private WaitQueue.@Nullable Place<Send> place;

        Send(Choice choice, ChannelSender<T> handle, T item) {
            super(choice);
            this.handle = handle;
            this.item = item;
        }

        @Override
        void post() {
            mutex.lock();
            try {
                rejected = ended || handle.isClosed();
                if (!rejected && !canPut()) {
                    place = senders.add(this);
                    waits.incrementAndGet();
                } else if (win() && !rejected) {
                    put(item);
                }
            } finally {
                mutex.unlock();
            }
        }

        @Override
        void retract() {
            leave(place);
        }

        /** For the winner: throws if it won only because the channel closed. */
        void checkDelivered() {
            if (rejected) {
                throw closed();
            }
        }
    }
}
