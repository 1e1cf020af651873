package dev.coppice.internal.pool;

import dev.coppice.WhenFull;
import dev.coppice.internal.util.Nanos;
import java.util.concurrent.TimeUnit;

/**
 * The shape of a {@link ThreadPool}.
 *
 * @param name {@code blocking} or {@code compute}, as in the properties
 * @param threadsProperty the last part of the property that sets {@code threads}
 * @param queueSet whether somebody has set the queue's capacity at start-up
 * @param keepAlive how long an idle thread stays, in nanoseconds
 */
public record PoolSettings(
        String name, String threadsProperty, int threads, int queueCapacity, WhenFull whenFull, boolean queueSet,
        long keepAlive) {

    public static PoolSettings blocking(int maxThreads, int queueCapacity, WhenFull whenFull, boolean queueSet) {
        long keepAlive = TimeUnit.SECONDS.toNanos(10);
        return new PoolSettings("blocking", "max-threads", maxThreads, queueCapacity, whenFull, queueSet, keepAlive);
    }

    public static PoolSettings compute(int threads, int queueCapacity, WhenFull whenFull, boolean queueSet) {
        return new PoolSettings("compute", "threads", threads, queueCapacity, whenFull, queueSet, Nanos.FOREVER);
    }

    public String property(String setting) {
        return "coppice." + name + "." + setting;
    }
}
