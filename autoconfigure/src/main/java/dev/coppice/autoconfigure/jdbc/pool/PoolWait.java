package dev.coppice.autoconfigure.jdbc.pool;

import dev.coppice.autoconfigure.jdbc.call.BlockingCall;
import dev.coppice.autoconfigure.jdbc.delegate.SqlFunction;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The wait for a pooled connection. It is interrupted on a socket only once the server has been silent for long. */
final class PoolWait extends BlockingCall {

    private final Pool pool;
    private final long grace;
    /** What the borrower and its ancestors hold of the same pool. */
    final Loans.@Nullable Held held;

    PoolWait(Pool pool, long grace, Loans.@Nullable Held held) {
        this.pool = pool;
        this.grace = grace;
        this.held = held;
    }

    @Nullable Connection ask(
            @Nullable Caller caller, DataSource source, SqlFunction<DataSource, @Nullable Connection> borrow)
            throws SQLException {
        if (caller == null) {
            return borrow.apply(source);
        }
        Connection connection = null;
        try {
            connection = this.<DataSource, @Nullable Connection>run(caller, source, borrow);
            return connection;
        } catch (SQLException failure) {
            if (caller.cancellation() instanceof Cancellation cancellation) {
                cancellation.notice();
            }
            throw failure;
        } finally {
            if (held != null) {
                NestedWaits.noteEnded(caller, held, connection != null);
            }
        }
    }

    @Override
    public String kind() {
        return "connection";
    }

    @Override
    public @Nullable String subject() {
        return pool.gateName();
    }

    @Override
    public boolean reportsEffects() {
        return true;
    }

    @Override
    public void cancel() throws InterruptedException {
        long start = System.nanoTime();
        for (long pause = grace; !awaitEnd(pause); pause = LOOK_NANOS) {
            interruptIfParked(System.nanoTime() - start - grace >= pool.timeouts.cancelTimeout());
        }
    }
}
