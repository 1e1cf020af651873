package dev.coppice.autoconfigure.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import com.zaxxer.hikari.pool.ProxyConnection;
import dev.coppice.Body;
import dev.coppice.OverloadedException;
import dev.coppice.spi.Caller;
import dev.coppice.spi.ConnectionGate;
import dev.coppice.spi.Permit;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** A Hikari pool behind its gate. It is a pool that is gated, never a wrapper, which holds no connections itself. */
final class GatedPool {

    /** A wait at the gate that is shorter than this is not taken off the pool's timeout. */
    private static final long NEGLIGIBLE_MILLIS = 50;

    final String name;
    private final HikariDataSource pool;
    /** It is short, and searching it costs less than giving each new handle an identity hash. */
    private final List<Loan> lent = new ArrayList<>();
    private volatile @Nullable ConnectionGate gate;

    private GatedPool(HikariDataSource pool, String name) {
        this.name = name;
        this.pool = pool;
    }

    static @Nullable GatedPool of(Object source, String name) {
        return source instanceof HikariDataSource pool ? new GatedPool(pool, name) : null;
    }

    /** Until this is called, borrowers go straight to the pool. */
    void open(ConnectionGate opened) {
        gate = opened;
    }

    /** Waits for the caller's turn, and then lets {@code borrowing} ask the pool. */
    @Nullable Object borrow(@Nullable Caller caller, MethodInvocation call, Borrowing borrowing) throws Throwable {
        if (!(gate instanceof ConnectionGate open)) {
            return borrowing.ask(call::proceed);
        }
        boolean cleanup = Guarded.cancellationOf(caller) != null;
        takeBackClosed();
        long began = System.nanoTime();
        ConnectionGate.Turn turn = enter(open);
        try {
            if (!cleanup && Guarded.cancellationOf(caller) != null) {
                throw JdbcTimeouts.refusal("The wait for a connection was cancelled.", caller);
            }
            long waited = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began);
            Object connection = borrowing.ask(waited < NEGLIGIBLE_MILLIS ? call::proceed : () -> askLate(call, waited));
            turn.lent();
            synchronized (lent) {
                lent.add(new Loan(connection, turn));
            }
            return connection;
        } catch (Throwable failure) {
            turn.release(Permit.Outcome.IGNORED);
            throw failure;
        }
    }

    private ConnectionGate.Turn enter(ConnectionGate open) throws SQLException {
        try {
            return open.enter(pool.getMaximumPoolSize(), Duration.ofMillis(pool.getConnectionTimeout()));
        } catch (OverloadedException shed) {
            throw new SQLTransientConnectionException(shed.getMessage(), shed);
        }
    }

    /** Gives the pool what is left of its timeout. A subclass may have its own way to lend, and gets all of it. */
    private @Nullable Object askLate(MethodInvocation call, long waited) throws Throwable {
        if (pool.getClass() != HikariDataSource.class || pool.isClosed() || call.getArguments().length > 0
                || !(pool.getHikariPoolMXBean() instanceof HikariPool running)) {
            return call.proceed();
        }
        try {
            return running.getConnection(Math.max(0, pool.getConnectionTimeout() - waited));
        } catch (SQLTransientConnectionException timeout) {
            // The pool's message counts only the last part of the wait.
            SQLException whole = new SQLTransientConnectionException(
                    timeout.getMessage() + ", having waited " + waited + "ms for its turn before that",
                    timeout.getSQLState(), timeout.getErrorCode(), timeout.getCause());
            whole.setNextException(timeout.getNextException());
            throw whole;
        }
    }

    /** Hikari closes a broken connection by itself, and its borrower may then see no need to. */
    private void takeBackClosed() throws SQLException {
        Loan[] all;
        synchronized (lent) {
            if (lent.size() < pool.getMaximumPoolSize()) {
                return;
            }
            all = lent.toArray(Loan[]::new);
        }
        for (Loan each : all) {
            if (each.connection instanceof ProxyConnection connection && connection.isClosed()) {
                release(connection, Permit.Outcome.IGNORED); // It may have been dead for hours.
            }
        }
    }

    /** The pool has {@code connection} back, or has evicted it. Only the first call counts. */
    void takeBack(@Nullable Object connection) {
        release(connection, Permit.Outcome.SUCCEEDED);
    }

    private void release(@Nullable Object connection, Permit.Outcome outcome) {
        if (remove(connection) instanceof Loan loan) {
            loan.turn.release(outcome);
        }
    }

    private @Nullable Loan remove(@Nullable Object connection) {
        synchronized (lent) {
            for (int i = 0; i < lent.size(); i++) {
                if (lent.get(i).connection == connection) {
                    return lent.remove(i);
                }
            }
            return null;
        }
    }

    private record Loan(@Nullable Object connection, ConnectionGate.Turn turn) {}

    /** What goes around the call of the pool itself. */
    interface Borrowing {
        @Nullable Object ask(Body<@Nullable Object, Throwable> pool) throws Throwable;
    }
}
