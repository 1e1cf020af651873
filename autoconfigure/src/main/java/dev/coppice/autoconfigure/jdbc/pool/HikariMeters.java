package dev.coppice.autoconfigure.jdbc.pool;

import com.zaxxer.hikari.metrics.IMetricsTracker;
import com.zaxxer.hikari.metrics.MetricsTrackerFactory;
import com.zaxxer.hikari.metrics.PoolStats;
import java.util.function.IntSupplier;

/**
 * Adds the queue at the gate to Hikari's meters of pending threads and of the time to acquire.
 *
 * @param queued returns how many borrowers wait at the gate
 */
record HikariMeters(MetricsTrackerFactory delegate, IntSupplier queued) implements MetricsTrackerFactory {

    /** For how many nanoseconds the calling thread has waited at the gate. */
    static final ScopedValue<Long> WAITED = ScopedValue.newInstance();

    @Override
    public IMetricsTracker create(String poolName, PoolStats stats) {
        return new Tracker(delegate.create(poolName, new PoolStats(0) {
            @Override
            protected void update() {
                totalConnections = stats.getTotalConnections();
                idleConnections = stats.getIdleConnections();
                activeConnections = stats.getActiveConnections();
                maxConnections = stats.getMaxConnections();
                minConnections = stats.getMinConnections();
                pendingThreads = stats.getPendingThreads() + queued.getAsInt();
            }
        }));
    }

    private record Tracker(IMetricsTracker delegate) implements IMetricsTracker {

        @Override
        public void recordConnectionAcquiredNanos(long nanos) {
            delegate.recordConnectionAcquiredNanos(nanos + WAITED.orElse(0L));
        }

        @Override
        public void recordConnectionCreatedMillis(long millis) {
            delegate.recordConnectionCreatedMillis(millis);
        }

        @Override
        public void recordConnectionUsageMillis(long millis) {
            delegate.recordConnectionUsageMillis(millis);
        }

        @Override
        public void recordConnectionTimeout() {
            delegate.recordConnectionTimeout();
        }

        @Override
        public void close() {
            delegate.close();
        }
    }
}
