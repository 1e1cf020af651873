package dev.coppice.autoconfigure.retry;

import dev.coppice.autoconfigure.propagation.Propagation;
import dev.coppice.autoconfigure.settings.SheddingSwitch;
import dev.coppice.spi.Caller;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ConcurrentLruCache;
import org.springframework.util.function.SingletonSupplier;

/** The hosts that trees call. It does nothing unless shedding or propagation is on. */
public final class Downstreams {

    private static final int MAX_HOSTS = 1024;

    final LongSupplier clock;
    private final SheddingSwitch shedding;
    private final boolean propagates;
    private final Supplier<ConcurrentLruCache<String, Downstream>> hosts;
    private final List<RetryListener> listeners = new CopyOnWriteArrayList<>();

    public Downstreams(SheddingSwitch shedding, Propagation propagation, LongSupplier clock) {
        this.clock = clock;
        this.shedding = shedding;
        this.propagates = propagation.sends() || propagation.accepts();
        this.hosts = SingletonSupplier.of(() ->
                new ConcurrentLruCache<>(MAX_HOSTS, host -> new Downstream(host, clock)));
    }

    public boolean isOn() {
        return propagates || shedding.isOn();
    }

    public boolean mayBeOn() {
        return propagates || shedding.mayBeOn();
    }

    /** Returns true if this service sheds, which gives hosts a budget and a throttle. */
    public boolean sheds() {
        return shedding.isOn();
    }

    /**
     * Returns an attempt at {@code call}, which has yet to be reported as an effect.
     *
     * @param awaited false if the call may outlive its caller, and so is background work
     */
    public Attempt attempt(Caller caller, OutboundCall call, boolean awaited) {
        return new Attempt(this, hosts.get().get(call.host()), caller, call, awaited);
    }

    /** Returns the refusal that {@code thrown} reports to the calling thread's request, if it may pass that on. */
    public @Nullable Refusal refusalBehind(Throwable thrown) {
        return isOn() && Caller.current() instanceof Caller caller && caller.cancellation() == null
                ? FailedCalls.of(caller).refusalBehind(thrown, caller) : null;
    }

    public void addListener(RetryListener listener) {
        listeners.add(listener);
    }

    void noteRetry(String host, boolean sent) {
        listeners.forEach(listener -> listener.onRetry(host, sent));
    }

    /** Hears of each retry and hedge. */
    public interface RetryListener {

        void onRetry(String host, boolean sent);
    }
}
