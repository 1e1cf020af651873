package dev.coppice.autoconfigure.web.server;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Measures how long a request has waited for a thread, which a server cannot say: it stamps a request as it parses it.
 *
 * <p>Where each task gets a new thread, the task is stamped as it is handed over. A pool is left as it is, because the
 * server sizes and measures it by its class. While it has a queue, markers are put in that, and a request that starts
 * has waited at least as long as the oldest marker behind it.
 */
public final class ServerQueue {

    private static final long MARKER_GAP = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long NEGLIGIBLE = TimeUnit.MILLISECONDS.toNanos(10);
    private static final ScopedValue<long[]> DELAY = ScopedValue.newInstance();

    private final Queue<Marker> markers = new ConcurrentLinkedQueue<>();
    private final AtomicLong lastMarker = new AtomicLong(System.nanoTime());
    private volatile @Nullable Pool pool;

    public static Runnable stamped(Runnable task) {
        long handedOver = System.nanoTime();
        return () -> {
            long delay = System.nanoTime() - handedOver;
            if (delay < NEGLIGIBLE) {
                task.run();
            } else {
                ScopedValue.where(DELAY, new long[] {delay}).run(task);
            }
        };
    }

    /** Only the first pool counts: a management server's comes later. */
    public void watch(Executor executor, BooleanSupplier hasQueue) {
        if (pool == null) {
            pool = new Pool(executor, hasQueue);
        }
    }

    /** A stamp is used once, because one hand-over can serve a connection's next requests too. */
    public long takeDelay() {
        if (DELAY.isBound()) {
            long[] stamp = DELAY.get();
            long delay = stamp[0];
            stamp[0] = 0;
            return delay;
        }
        if (!(pool instanceof Pool watched) || !watched.hasQueue.getAsBoolean()) {
            return 0;
        }
        long now = System.nanoTime();
        long last = lastMarker.get();
        if (now - last >= MARKER_GAP && lastMarker.compareAndSet(last, now)) {
            new Marker(now).enqueue(watched.executor);
        }
        return markers.peek() instanceof Marker oldest ? Math.max(0, now - oldest.at) : 0;
    }

    private record Pool(Executor executor, BooleanSupplier hasQueue) {}

    private final class Marker implements Runnable {
        final long at;

        Marker(long at) {
            this.at = at;
        }

        void enqueue(Executor executor) {
            markers.add(this);
            try {
                executor.execute(this);
            } catch (RejectedExecutionException fullOrStopped) {
                markers.remove(this);
            }
        }

        /** It clears the older ones too, in case the pool has dropped one. */
        @Override
        public void run() {
            markers.removeIf(marker -> marker.at - at <= 0);
        }
    }
}
