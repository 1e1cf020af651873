package dev.coppice.autoconfigure.jdbc.pool;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import com.zaxxer.hikari.metrics.MetricsTrackerFactory;
import com.zaxxer.hikari.pool.HikariPool;
import com.zaxxer.hikari.pool.ProxyConnection;
import dev.coppice.OverloadedException;
import dev.coppice.autoconfigure.jdbc.call.JdbcTimeouts;
import dev.coppice.autoconfigure.jdbc.delegate.SqlFunction;
import dev.coppice.autoconfigure.settings.SheddingSwitch;
import dev.coppice.spi.Caller;
import dev.coppice.spi.ConnectionGate;
import dev.coppice.spi.Permit;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;

/**
 * A Hikari pool behind its gate. It is a pool that is gated, never a wrapper, which holds no connections itself.
 * Borrowers queue at the gate and not in the pool, whose hand-over costs more.
 */
final class GatedPool extends Pool {

    /** A wait at the gate that is shorter than this is not taken off the pool's timeout. */
    private static final long NEGLIGIBLE = TimeUnit.MILLISECONDS.toNanos(50);
    /** How often a full pool is searched for connections that have been closed unseen. */
    private static final long SEARCH_PERIOD = TimeUnit.MILLISECONDS.toNanos(100);

    private final HikariDataSource hikari;
    private final Reserve reserve = new Reserve();
    private final AtomicInteger queued = new AtomicInteger();

    private volatile @Nullable ConnectionGate gate;
    private volatile @Nullable HealthChecks healthChecks;
    private volatile boolean shedding;
    private volatile boolean mxBeanHandedOut;
    private volatile long searchedAt = System.nanoTime() - SEARCH_PERIOD;

    private GatedPool(HikariDataSource hikari, JdbcTimeouts timeouts, String name) {
        super(hikari, timeouts, name);
        this.hikari = hikari;
    }

    static boolean fits(Object source) {
        return source instanceof HikariDataSource;
    }

    /** A pool that has started has made its meters already, and a call of a scoped proxy would make its target. */
    static Pool of(DataSource source, JdbcTimeouts timeouts, String name) {
        GatedPool pool = new GatedPool((HikariDataSource) source, timeouts, name);
        if (!(source instanceof Advised)
                && pool.hikari.getMetricsTrackerFactory() instanceof MetricsTrackerFactory meters
                && pool.hikari.getHikariPoolMXBean() == null) {
            pool.hikari.setMetricsTrackerFactory(new HikariMeters(meters, pool.queued::get));
        }
        return pool;
    }

    /** Until this is called, borrowers go straight to the pool. */
    void open(ConnectionGate opened, SheddingSwitch order, BooleanSupplier statementsRun) {
        healthChecks = ownsItsConnections() ? new HealthChecks(this, hikari, statementsRun) : null;
        shedding = order.isOn();
        order.follow(on -> {
            shedding = on;
            opened.setOrdered(on);
        });
        gate = opened;
    }

    /** A subclass, or somebody else's proxy, may lend in a way of its own. */
    @Override
    public boolean ownsItsConnections() {
        return hikari.getClass() == HikariDataSource.class;
    }

    @Override
    @Nullable Loan borrow(@Nullable Caller caller, long grace, SqlFunction<DataSource, @Nullable Connection> borrow)
            throws SQLException {
        if (!(gate instanceof ConnectionGate open)) {
            return super.borrow(caller, grace, borrow);
        }
        if (!shedding && open.tryEnter(limit()) instanceof Permit free) {
            return ask(free, caller, new PoolWait(this, grace, null), borrow); // What else it holds does not matter.
        }
        PoolWait wait = new PoolWait(this, grace, loans.heldBy(caller));
        if (wait.held != null) {
            return borrowAnother(open, caller, wait, wait.held, borrow);
        }
        Permit permit = open.tryEnter(limit());
        return permit == null ? queue(open, caller, wait, borrow) : ask(permit, caller, wait, borrow);
    }

    private int limit() {
        int size = hikari.getMaximumPoolSize();
        return shedding ? reserve.limit(size, loans.withoutPermit()) : size;
    }

    private @Nullable Loan ask(
            Permit permit, @Nullable Caller caller, PoolWait wait, SqlFunction<DataSource, @Nullable Connection> borrow)
            throws SQLException {
        Loan loan = null;
        try {
            if (wait.ask(caller, source, borrow) instanceof Connection connection) {
                if (permit instanceof ConnectionGate.Turn turn) {
                    turn.lent();
                }
                loan = new Loan(this, connection, permit).register();
            }
            return loan;
        } finally {
            if (loan == null) {
                permit.release(Permit.Outcome.IGNORED);
            }
        }
    }

    /** A caller that holds a connection goes past the gate, whose waiters may need that one. */
    private @Nullable Loan borrowAnother(
            ConnectionGate open, @Nullable Caller caller, PoolWait wait, Loans.Held held,
            SqlFunction<DataSource, @Nullable Connection> borrow) throws SQLException {
        boolean possible = reserve.enter(held, hikari.getMaximumPoolSize() - loans.withoutPermit());
        try {
            Permit permit = open.tryEnter(limit());
            if (permit == null && shedding) {
                if (caller != null) {
                    NestedWaits.noteReserveUsed(caller, held);
                }
                if (!possible) {
                    throw refusal(new OverloadedException("Each connection of the pool '" + gateName() + "' is held by "
                            + "a caller that waits for another; refused one, to end the deadlock.",
                            OverloadedException.Reason.WOULD_DEADLOCK, requireNonNull(gateName()), ""));
                }
            }
            return ask(permit == null ? open.waitInThePool() : permit, caller, wait, borrow);
        } finally {
            reserve.leave(held);
        }
    }

    private @Nullable Loan queue(
            ConnectionGate open, @Nullable Caller caller, PoolWait wait,
            SqlFunction<DataSource, @Nullable Connection> borrow) throws SQLException {
        long began = System.nanoTime();
        if (began - searchedAt >= SEARCH_PERIOD) {
            searchedAt = began;
            loans.endClosed();
        }
        if (caller == null && healthChecks instanceof HealthChecks checks && checks.borrow() instanceof Loan spare) {
            return spare;
        }
        if (shedding ? caller == null && HealthChecks.isRunningAny() : borrow != PLAIN_BORROW || mustQueueInHikari()) {
            return ask(open.waitInThePool(), caller, wait, borrow);
        }
        boolean cleanup = JdbcTimeouts.cancellationOf(caller) != null;
        ConnectionGate.Turn turn = enter(open);
        if (!cleanup && JdbcTimeouts.cancellationOf(caller) != null) {
            turn.release(Permit.Outcome.IGNORED);
            throw JdbcTimeouts.refusal("The wait for a connection was cancelled.", caller);
        }
        long waited = System.nanoTime() - began;
        return ask(turn, caller, wait, _ -> ScopedValue.where(HikariMeters.WAITED, waited)
                .<@Nullable Connection, SQLException>call(
                        () -> waited < NEGLIGIBLE ? borrow.apply(source) : askLate(borrow, waited)));
    }

    /** Returns true if a queue at the gate would falsify what the application reads of the pool, or its timeout. */
    private boolean mustQueueInHikari() {
        MetricsTrackerFactory meters = hikari.getMetricsTrackerFactory();
        return mxBeanHandedOut || hikari.isRegisterMbeans() || hikari.getMetricRegistry() != null
                || (meters != null && !(meters instanceof HikariMeters)) || !ownsItsConnections();
    }

    private ConnectionGate.Turn enter(ConnectionGate open) throws SQLException {
        queued.incrementAndGet();
        try {
            return open.enter(Duration.ofMillis(hikari.getConnectionTimeout()));
        } catch (OverloadedException shed) {
            throw refusal(shed);
        } finally {
            queued.decrementAndGet();
        }
    }

    private static SQLException refusal(OverloadedException cause) {
        return new SQLTransientConnectionException(cause.getMessage(), cause);
    }

    /** Gives the pool what is left of its timeout. One with its own way to lend gets all of it. */
    private @Nullable Connection askLate(SqlFunction<DataSource, @Nullable Connection> borrow, long nanos)
            throws SQLException {
        if (borrow != PLAIN_BORROW || !ownsItsConnections() || hikari.isClosed()
                || !(hikari.getHikariPoolMXBean() instanceof HikariPool running)) {
            return borrow.apply(source);
        }
        long waited = TimeUnit.NANOSECONDS.toMillis(nanos);
        try {
            return running.getConnection(Math.max(0, hikari.getConnectionTimeout() - waited));
        } catch (SQLTransientConnectionException timeout) {
            // The pool's message counts only the last part of the wait.
            SQLException whole = new SQLTransientConnectionException(
                    timeout.getMessage() + ", having waited " + waited + "ms for its turn before that",
                    timeout.getSQLState(), timeout.getErrorCode(), timeout.getCause());
            whole.setNextException(timeout.getNextException());
            throw whole;
        }
    }

    /** Hikari ignores a connection that is not its own. */
    @Override
    void evict(Connection connection) throws SQLException {
        if (connection instanceof ProxyConnection) {
            hikari.evictConnection(connection);
        } else {
            super.evict(connection);
        }
    }

    @Override
    public @Nullable Object adapt(@Nullable Object argument) {
        return argument instanceof MetricsTrackerFactory meters && !(meters instanceof HikariMeters)
                ? new HikariMeters(meters, queued::get) : argument;
    }

    @Override
    public void noteResult(@Nullable Object result) {
        if (result instanceof HikariPoolMXBean && !mxBeanHandedOut) {
            mxBeanHandedOut = true;
            if (!shedding && gate instanceof ConnectionGate open) {
                open.sendWaitersToThePool(); // The first look is often during an incident.
            }
        }
    }
}
