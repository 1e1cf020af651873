package dev.coppice.autoconfigure.jdbc.pool;

import dev.coppice.autoconfigure.jdbc.call.JdbcTimeouts;
import dev.coppice.autoconfigure.jdbc.delegate.SqlFunction;
import dev.coppice.spi.Caller;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** One {@code DataSource} bean, as its borrowers see it: their wait can be cancelled, and their loans are recorded. */
public class Pool {

    /** The borrow that has no arguments, and that no other advice surrounds. */
    public static final SqlFunction<DataSource, @Nullable Connection> PLAIN_BORROW = DataSource::getConnection;

    final DataSource source;
    final JdbcTimeouts timeouts;
    final Loans loans = new Loans();

    private final @Nullable String gateName;

    Pool(DataSource source, JdbcTimeouts timeouts, @Nullable String gateName) {
        this.source = source;
        this.timeouts = timeouts;
        this.gateName = gateName;
    }

    public final JdbcTimeouts timeouts() {
        return timeouts;
    }

    /** Returns true if this is known to be a pool itself, whose connections are neither lazy nor another bean's. */
    public boolean ownsItsConnections() {
        return false;
    }

    /** Calls {@code borrow} on the data source, on a thread that holds interrupts back. Returns null if that does. */
    public final @Nullable Loan borrow(@Nullable Caller caller, SqlFunction<DataSource, @Nullable Connection> borrow)
            throws SQLException {
        return borrow(caller, caller == null ? 0 : timeouts.admit(caller, Long.MAX_VALUE), borrow);
    }

    /** A caller that is cleaning up may wait for {@code grace}. */
    @Nullable Loan borrow(@Nullable Caller caller, long grace, SqlFunction<DataSource, @Nullable Connection> borrow)
            throws SQLException {
        return new PoolWait(this, grace, loans.heldBy(caller)).ask(caller, source, borrow) instanceof Connection lent
                ? new Loan(this, lent, null).register() : null;
    }
    /** Makes sure that a connection is not lent again. A pool that sees it fail drops it. */
    void evict(Connection connection) throws SQLException {
        connection.abort(Runnable::run);
        connection.createStatement().close();
    }

    /** Returns what to pass to a method of the data source in place of {@code argument}. */
    public @Nullable Object adapt(@Nullable Object argument) {
        return argument;
    }

    /** The data source has returned {@code result} to the application, from a method other than a borrow. */
    public void noteResult(@Nullable Object result) {}

    final @Nullable String gateName() {
        return gateName;
    }
}
