package dev.coppice.autoconfigure.jdbc.call;

import dev.coppice.autoconfigure.jdbc.delegate.SqlFunction;
import dev.coppice.spi.Cancellation;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** How a driver's own API, beyond JDBC, makes its calls through the guard of a connection. */
public interface DriverCalls {

    /**
     * Makes a call that a cancellation can end.
     *
     * @param madeUnder the cancellation that had already happened when {@code target} was made
     */
    <D, T extends @Nullable Object> T call(
            CallKind kind, @Nullable Cancellation madeUnder, D target, SqlFunction<D, T> call) throws SQLException;

    /** Says that a statement has been cut, so that its transaction must not commit. */
    void noteCancelledStatement();
}
