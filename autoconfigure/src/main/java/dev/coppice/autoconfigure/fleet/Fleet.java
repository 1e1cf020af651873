package dev.coppice.autoconfigure.fleet;

import dev.coppice.autoconfigure.fleet.SharesScript.Call;
import dev.coppice.internal.util.ThrottledLog;
import dev.coppice.spi.ShutdownSequence;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.NestedExceptionUtils;

/**
 * Keeps a {@link Member} in touch with Redis while the application runs. Its threads are platform threads, so that a
 * lease is renewed however many virtual ones wait for a processor.
 */
final class Fleet implements SmartLifecycle, AutoCloseable {

    private static final String CATEGORY = "dev.coppice.fleet";
    private static final Log LOG = LogFactory.getLog(CATEGORY);
    /** It starts before all that brings work, and stops after the drain and before the connection factory. */
    private static final int PHASE = 1;
    private static final Duration FIRST_SHARE = Duration.ofSeconds(3);
    private static final Duration LEASE = Duration.ofSeconds(10);
    private static final Duration GLANCE = Duration.ofMillis(5);

    final Member member;
    private final Link link;
    private final ShutdownSequence shutdown;
    private final ThrottledLog quiet = new ThrottledLog(LogFactory.getLog(CATEGORY)::warn);
    private @Nullable Threads current;
    private volatile boolean running;

    Fleet(Member member, Link link, ShutdownSequence shutdown) {
        this.member = member;
        this.link = link;
        this.shutdown = shutdown;
    }

    /** Returns once Redis has failed, or has answered that a share is near, so that no call waits long for one. */
    synchronized void join() {
        if (current == null && !member.limits().isEmpty()) {
            current = new Threads();
            current.begin();
            await(() -> !member.isJoining(), Member.FIRST_PATIENCE.plus(Member.PERIOD));
            await(() -> member.isInOutage(System.nanoTime()) || !member.any(Lease::awaitsALease), LEASE);
        }
    }

    /** Holds back the server and the listeners while the other replicas make room. */
    @Override
    public synchronized void start() {
        join();
        await(() -> member.failure() != null || !member.any(Lease::awaitsFirstShare), FIRST_SHARE);
        running = true;
    }

    /** Hands the shares back. Without Redis nobody else could have them, so it keeps them. */
    @Override
    public synchronized void stop() {
        running = false;
        if (current instanceof Threads ending) {
            current = null;
            ending.end();
        }
    }

    @Override
    public void close() {
        stop();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }

    private void await(BooleanSupplier condition, Duration patience) {
        long end = System.nanoTime() + Collections.min(List.of(patience, shutdown.remaining())).toNanos();
        try {
            while (!condition.getAsBoolean() && System.nanoTime() - end < 0) {
                Thread.sleep(GLANCE);
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    /** They last from a start to a stop. One ticks, and the others wait for Redis. */
    private final class Threads {

        private final ThreadFactory factory = Thread.ofPlatform().daemon().name("coppice-fleet-", 1)
                .inheritInheritableThreadLocals(false).factory();
        private final ScheduledExecutorService ticker = Executors.newSingleThreadScheduledExecutor(factory);
        private final ExecutorService callers = Executors.newCachedThreadPool(factory);
        /** For the ticker alone. */
        private boolean warned;

        void begin() {
            send(member.join(System.nanoTime()));
            long tick = Member.TICK.toNanos();
            var _ = ticker.scheduleWithFixedDelay(this::tick, tick, tick, TimeUnit.NANOSECONDS);
        }

        private void tick() {
            try {
                if (member.tick(System.nanoTime()) instanceof Call due) {
                    send(due);
                }
                logChange();
            } catch (RuntimeException | OutOfMemoryError failure) { // The executor would never tick again.
                quiet.warn(() -> "Could not renew the shares of the fleet's limits.", failure);
            }
        }

        private void logChange() {
            String failure = member.failure();
            if (failure != null && !warned) {
                LOG.warn("Redis has not renewed this replica's shares, so it keeps them as they are. " + failure);
            } else if (failure == null && warned) {
                LOG.info("Redis renews this replica's shares again.");
            }
            warned = failure != null;
        }

        private void send(Call call) {
            callers.execute(() -> {
                try {
                    if (link.run(call, () -> member.isOpen(call)) instanceof String answer) {
                        member.answered(call, answer);
                    }
                } catch (Exception failure) {
                    String why = NestedExceptionUtils.getMostSpecificCause(failure).toString();
                    member.failed(call, why, System.nanoTime());
                }
                if (callers.isShutdown()) {
                    link.disconnect();
                }
            });
        }

        void end() {
            ticker.close();
            if (!member.isInOutage(System.nanoTime())) {
                member.leave();
                await(() -> !member.any(lease -> !lease.isWithinShare()), Member.PERIOD);
                Call last = member.call(System.nanoTime());
                send(last);
                await(() -> !member.isOpen(last), Member.PERIOD);
            }
            callers.shutdown();
            link.disconnect();
        }
    }
}
