package dev.coppice.internal.channel;

import static java.util.Objects.requireNonNull;

import dev.coppice.channel.ChannelClosedException;
import dev.coppice.channel.Received;
import dev.coppice.channel.Watch;
import dev.coppice.internal.thread.Signal;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.thread.Wait;
import dev.coppice.internal.util.CancelPoint;
import dev.coppice.internal.util.Nanos;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** The {@link Watch}: a chain of immutable states, each with a signal that fires when it has been replaced. */
public final class LatestValue<T> implements Watch<T> {

    private final AtomicReference<State<T>> state;

    public LatestValue(T initial) {
        state = new AtomicReference<>(new State<>(new Versioned<>(requireNonNull(initial), 0), false, new Signal()));
    }

    private State<T> state() {
        return requireNonNull(state.get());
    }

    @Override
    public Versioned<T> current() {
        return state().latest;
    }

    @Override
    public void set(T value) {
        update(_ -> value);
    }

    @Override
    public void update(UnaryOperator<T> change) {
        ThreadState.current().spend();
        replace(old -> {
            if (old.closed) {
                throw new ChannelClosedException("The watch is closed.", null);
            }
            T value = requireNonNull(change.apply(old.latest.value()), "value");
            return new State<>(new Versioned<>(value, old.latest.version() + 1), false, new Signal());
        });
    }

    @Override
    public void close() {
        replace(old -> new State<>(old.latest, true, new Signal()));
    }

    private void replace(UnaryOperator<State<T>> change) {
        requireNonNull(state.getAndUpdate(change)).replaced.fire();
    }

    @Override
    public Optional<Versioned<T>> awaitChange(long seen) {
        return optional(await(latest -> latest.version() > seen, Nanos.FOREVER));
    }

    @Override
    public Received<Versioned<T>> awaitChange(long seen, Duration timeout) {
        return await(latest -> latest.version() > seen, Nanos.of(timeout));
    }

    @Override
    public Optional<T> awaitValue(Predicate<? super T> condition) {
        return optional(await(latest -> condition.test(latest.value()), Nanos.FOREVER)).map(Versioned::value);
    }

    private Received<Versioned<T>> await(Predicate<Versioned<T>> wanted, long timeout) {
        ThreadState thread = ThreadState.current();
        CancelPoint point = thread.beginWait(CancelPoint.Kind.WATCH, null);
        Received<Versioned<T>> found = await(thread, wanted, timeout);
        point.after();
        return found;
    }

    private Received<Versioned<T>> await(ThreadState thread, Predicate<Versioned<T>> wanted, long timeout) {
        while (true) {
            State<T> now = state();
            if (wanted.test(now.latest)) {
                return new Received.Item<>(now.latest);
            }
            if (now.closed) {
                return new Received.Ended<>();
            }
            if (now.replaced.await(thread, timeout, "watch", null, true) == Wait.End.TIMED_OUT) {
                return new Received.Empty<>();
            }
            thread.checkpoint();
        }
    }

    private static <V> Optional<V> optional(Received<V> received) {
        return received instanceof Received.Item<V> item ? Optional.of(item.value()) : Optional.empty();
    }

    private record State<T>(Versioned<T> latest, boolean closed, Signal replaced) {}
}
