package dev.coppice.autoconfigure.jdbc.pool;

import static java.util.Objects.requireNonNull;

import dev.coppice.autoconfigure.jdbc.delegate.SqlConsumer;
import dev.coppice.spi.Permit;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** One connection, from its borrowing until its return. */
public final class Loan {

    final Thread borrower = Thread.currentThread();
    final boolean inView = OpenInView.keepsTheConnection();

    private final Pool pool;
    private final @Nullable Permit permit;
    /** Null once it has been handed out, unless the pool keeps it anyway: one that is never closed is garbage. */
    private @Nullable Connection connection;
    /** Its place in the pool's {@link Loans}, which publish it. */
    int slot;
    Loan(Pool pool, Connection connection, @Nullable Permit permit) {
        this.pool = pool;
        this.connection = connection;
        this.permit = permit;
    }

    Loan register() {
        pool.loans.add(this);
        return this;
    }

    public Pool pool() {
        return pool;
    }

    public boolean isGated() {
        return permit != null;
    }

    /** Returns the connection. Call it once. */
    public Connection handOut() {
        Connection lent = requireNonNull(connection);
        connection = permit == null ? null : lent;
        return lent;
    }

    /** The pool has the connection back. Any thread may say so, and only the first counts. */
    public void end() {
        end(Permit.Outcome.SUCCEEDED);
    }

    /** Hikari closes a broken connection by itself, and its borrower may then see no need to. */
    public void endIfClosed() throws SQLException {
        if (permit != null && requireNonNull(connection).isClosed()) {
            end(Permit.Outcome.IGNORED); // It may have been dead for hours.
        }
    }

    private void end(Permit.Outcome outcome) {
        pool.loans.remove(this);
        if (permit != null) {
            permit.release(outcome);
        }
    }

    /** Closes the connection, so that it is never lent again. Some databases commit at a close, so it rolls back. */
    public void evict(Connection lent) {
        attempt(lent, each -> {
            if (!each.getAutoCommit()) {
                each.rollback();
            }
        });
        attempt(lent, pool::evict);
        attempt(lent, Connection::close);
    }

    private static void attempt(Connection connection, SqlConsumer<Connection> step) {
        try {
            step.accept(connection);
        } catch (SQLException | RuntimeException _) {
            // The connection is closed by now, or is about to be.
        }
    }
}
