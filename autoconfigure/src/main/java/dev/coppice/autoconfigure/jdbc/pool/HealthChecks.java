package dev.coppice.autoconfigure.jdbc.pool;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import dev.coppice.spi.Permit;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Gives Boot's check of the database a connection of its own, while statements hold all of the pool's. It would
 * otherwise wait for as long as a table is locked, and a probe would take the instance out of service. A pool whose
 * connections have leaked runs no statement, so its check still fails.
 */
final class HealthChecks {

    private static final Log LOG = LogFactory.getLog(HealthChecks.class);
    /** For two probes that come together. */
    private static final long TURN_MILLIS = 1000;
    /** Hikari takes a second to report a refusal, which is all the time that a probe may have. */
    private static final long PAUSE_AFTER_A_REFUSAL = TimeUnit.MINUTES.toNanos(1);

    private final Pool pool;
    private final HikariDataSource hikari;
    private final BooleanSupplier statementsRun;
    /** The database gets one more connection at most. */
    private final Semaphore turn = new Semaphore(1, true);
    private volatile long pausedUntil = System.nanoTime();

    HealthChecks(Pool pool, HikariDataSource hikari, BooleanSupplier statementsRun) {
        this.pool = pool;
        this.hikari = hikari;
        this.statementsRun = statementsRun;
    }

    /** Returns true if this thread runs a health indicator. Only its stack tells on a management port, or over JMX. */
    static boolean isRunningAny() {
        return isCalledBy("org.springframework.boot.health.");
    }

    private static boolean isCalledBy(String prefix) {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(each -> each.getClassName().startsWith(prefix)));
    }

    /** Returns null if the caller is to wait for the full pool, as any other does. */
    @Nullable Loan borrow() {
        if (!isCalledBy("org.springframework.boot.jdbc.health.DataSourceHealthIndicator")
                || System.nanoTime() - pausedUntil < 0 || hikari.getHikariPoolMXBean() == null
                || !statementsRun.getAsBoolean()) {
            return null;
        }
        try {
            return turn.tryAcquire(TURN_MILLIS, TimeUnit.MILLISECONDS) ? connect() : null;
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            return null;
        }
    }

    private @Nullable Loan connect() {
        Spare spare = new Spare();
        Loan loan = null;
        try {
            loan = new Loan(pool, spare.open(), spare);
        } catch (SQLException | RuntimeException refused) {
            pausedUntil = System.nanoTime() + PAUSE_AFTER_A_REFUSAL;
            LOG.debug("The health check got no connection of its own, and waits for the pool.", refused);
        } finally {
            if (loan == null) {
                spare.release(Permit.Outcome.IGNORED);
            }
        }
        return loan;
    }

    /** A pool of one, so that its connection has the credentials, the schema and the first SQL of the others. */
    private final class Spare implements Permit {
        private final AtomicBoolean released = new AtomicBoolean();
        private volatile @Nullable HikariPool own;

        Connection open() throws SQLException {
            HikariConfig config = new HikariConfig();
            hikari.copyStateTo(config);
            config.setPoolName(hikari.getPoolName() + "-health");
            config.setMaximumPoolSize(1);
            config.setMinimumIdle(1);
            config.setInitializationFailTimeout(1);
            config.setRegisterMbeans(false);
            config.setHealthCheckRegistry(null);
            if (config.getMetricRegistry() == null) { // Each setter refuses while the other has a value.
                config.setMetricsTrackerFactory(null);
            } else {
                config.setMetricRegistry(null);
            }
            HikariPool started = new HikariPool(config);
            own = started;
            return started.getConnection();
        }

        @Override
        public void release(Outcome outcome) {
            if (released.getAndSet(true)) {
                return;
            }
            try {
                if (own instanceof HikariPool started) {
                    started.shutdown();
                }
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
            } finally {
                turn.release();
            }
        }
    }
}
