package dev.coppice.internal.channel;

import static java.util.Objects.requireNonNull;

import dev.coppice.OverloadedException;
import dev.coppice.channel.Sender;
import dev.coppice.internal.report.Refusals;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.util.CancelPoint;
import dev.coppice.internal.util.Nanos;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** The {@link Sender}. */
final class ChannelSender<T> implements Sender<T> {

    private final BoundedChannel<T> channel;
    private final AtomicBoolean closed = new AtomicBoolean();

    ChannelSender(BoundedChannel<T> channel) {
        this.channel = channel;
    }

    @Override
    public void send(T item) {
        send(item, Nanos.FOREVER);
    }

    @Override
    public boolean send(T item, Duration timeout) {
        return send(item, Nanos.of(timeout));
    }

    private boolean send(T item, long timeout) {
        ThreadState thread = ThreadState.current();
        CancelPoint point = thread.beginWait(CancelPoint.Kind.SEND, channel.name());
        boolean sent = deliver(thread, item, timeout);
        point.after();
        return sent;
    }

    private boolean deliver(ThreadState thread, T item, long timeout) {
        Result result = offer(item);
        if (result == Result.SENT) {
            return true;
        }
        if (result == Result.CLOSED) {
            throw channel.closed();
        }
        if (channel.refusesWhenFull()) {
            String situation = "Channel '" + channel.name() + "' is full (" + channel.capacity() + " items)";
            channel.refusals().record();
            throw Refusals.explain(
                    OverloadedException.Reason.FULL, channel.name(), situation, thread.path(), "", channel.remedy());
        }
        BoundedChannel<T>.Send offer = offerFor(new Choice(thread, channel.name()), item);
        if (!offer.awaitAlone(timeout)) {
            channel.refusals().record();
            return false;
        }
        offer.checkDelivered();
        return true;
    }

    @Override
    public Result trySend(T item) {
        ThreadState.current().spend();
        Result result = offer(item);
        if (result == Result.FULL) {
            channel.refusals().record();
        }
        return result;
    }

    private Result offer(T item) {
        requireNonNull(item, "item");
        return isClosed() ? Result.CLOSED : channel.offer(item);
    }

    BoundedChannel<T>.Send offerFor(Choice choice, T item) {
        return channel.new Send(choice, this, item);
    }

    boolean isClosed() {
        return closed.get();
    }

    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            channel.senderClosed();
        }
    }
}
