package dev.coppice.internal.channel;

import static java.util.Objects.requireNonNull;

import dev.coppice.CancellationToken;
import dev.coppice.Task;
import dev.coppice.channel.Channel;
import dev.coppice.channel.Select;
import dev.coppice.channel.Sender;
import dev.coppice.internal.task.TaskNode;
import dev.coppice.internal.thread.Signal;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.thread.Token;
import dev.coppice.internal.util.CancelPoint;
import dev.coppice.internal.util.Nanos;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@link Select}: each {@link #await} posts one offer for each branch to a new {@link Choice}. */
public final class Selection<R extends @Nullable Object> implements Select<R> {

    private final boolean biased;
    private final List<Function<Choice, Posted<R>>> branches = new ArrayList<>();
    private long timeout = Nanos.FOREVER;
    private @Nullable Supplier<R> onTimeout;

    public Selection(boolean biased) {
        this.biased = biased;
    }

    @Override
    public <T> Select<R> onReceive(Channel<T> channel, Function<Optional<T>, R> handler) {
        BoundedChannel<T> source = (BoundedChannel<T>) channel;
        return add(choice -> {
            BoundedChannel<T>.Receive offer = source.new Receive(choice);
            return new Posted<R>(offer, () -> handler.apply(offer.result()));
        });
    }

    @Override
    public <T> Select<R> onSend(Sender<T> sender, T item, Supplier<R> handler) {
        ChannelSender<T> handle = (ChannelSender<T>) sender;
        requireNonNull(item, "item");
        return add(choice -> {
            BoundedChannel<T>.Send offer = handle.offerFor(choice, item);
            return new Posted<R>(offer, () -> {
                offer.checkDelivered();
                return handler.get();
            });
        });
    }

    @Override
    public <T extends @Nullable Object> Select<R> onDone(Task<T> task, Function<Task<T>, R> handler) {
        Signal done = ((TaskNode<T>) task).done();
        return add(choice -> new Posted<R>(new Listen(choice, done), () -> handler.apply(task)));
    }

    @Override
    public Select<R> onCancelled(CancellationToken token, Supplier<R> handler) {
        Signal cancelled = ((Token) token).signal();
        return add(choice -> new Posted<R>(new Listen(choice, cancelled), handler));
    }

    @Override
    public Select<R> onTimeout(Duration duration, Supplier<R> handler) {
        timeout = Nanos.of(duration);
        onTimeout = requireNonNull(handler, "handler");
        return this;
    }

    private Select<R> add(Function<Choice, Posted<R>> branch) {
        branches.add(branch);
        return this;
    }

    @Override
    public R await() {
        if (branches.isEmpty() && onTimeout == null) {
            throw new IllegalStateException("A select with no branch and no timeout would wait for ever.");
        }
        ThreadState thread = ThreadState.current();
        CancelPoint point = thread.beginWait(CancelPoint.Kind.SELECT, null);
        Choice choice = new Choice(thread, null);
        List<Posted<R>> all = new ArrayList<>(branches.size());
        branches.forEach(branch -> all.add(branch.apply(choice)));
        if (!biased) {
            Collections.shuffle(all, ThreadLocalRandom.current());
        }
        int posted = 0;
        Offer winner = null;
        try {
            while (posted < all.size() && !choice.isReady()) {
                all.get(posted++).offer().post();
            }
            winner = choice.decide(timeout);
        } finally {
            for (Posted<R> branch : all.subList(0, posted)) {
                if (branch.offer() != winner) {
                    branch.offer().retract();
                }
            }
        }
        point.after();
        for (Posted<R> branch : all) {
            if (branch.offer() == winner) {
                return branch.handler().get();
            }
        }
        return requireNonNull(onTimeout).get();
    }

    private record Posted<R extends @Nullable Object>(Offer offer, Supplier<R> handler) {}

    private static final class Listen extends Offer implements Runnable {
        private final Signal signal;

        Listen(Choice choice, Signal signal) {
            super(choice);
            this.signal = signal;
        }

        @Override
        void post() {
            signal.listen(this);
        }

        @Override
        void retract() {
            signal.forget(this);
        }

        @Override
        public void run() {
            win();
        }
    }
}
