package dev.coppice.autoconfigure.jdbc;

import dev.coppice.TaskCancelledException;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyManager;
import org.postgresql.copy.CopyOut;
import org.postgresql.core.BaseConnection;
import org.postgresql.jdbc.PgConnection;
import org.springframework.beans.DirectFieldAccessor;

/** A {@code COPY}, which applications reach by unwrapping the connection. */
final class PostgresCopy extends Guarded<Object> {

    private final GuardedConnection connection;
    private final @Nullable Cancellation madeUnder;

    private PostgresCopy(Object operation, GuardedConnection connection, @Nullable Cancellation madeUnder) {
        super(operation);
        this.connection = connection;
        this.madeUnder = madeUnder;
    }

    /**
     * Returns a view of the connection on which a new {@link CopyManager} is guarded. The connection's own manager is
     * replaced by such a one, because a proxy in the connection's place could not be cast to its class.
     */
    static BaseConnection guard(BaseConnection postgres, GuardedConnection connection) throws SQLException {
        Object executor = DriverCall.intercept(postgres.getQueryExecutor(),
                call -> call.name().equals("startCopy") ? start(call, connection) : call.proceed());
        BaseConnection view = (BaseConnection) DriverCall.intercept(postgres,
                call -> call.name().equals("getQueryExecutor") ? executor : call.proceed());
        if (postgres instanceof PgConnection) {
            new DirectFieldAccessor(postgres).setPropertyValue("copyManager", new CopyManager(view));
        }
        return view;
    }

    private static @Nullable Object start(DriverCall call, GuardedConnection connection) throws Throwable {
        return uninterrupted(caller -> {
            connection.writes.beforeWrite(caller, connection.target);
            Cancellation cancellation = cancellationOf(caller);
            Object operation = connection.watch(caller, CallKind.QUERY, null, cancellation, call::proceed);
            return operation == null ? null : new PostgresCopy(operation, connection, cancellation).proxy();
        });
    }

    @Override
    @Nullable Object handle(DriverCall call, @Nullable Caller caller) throws Throwable {
        return switch (call.name()) {
            case "readFromCopy" -> read(call, caller);
            case "writeToCopy", "flushCopy", "endCopy" -> write(call, caller);
            case "cancelCopy" -> {
                if (target instanceof CopyIn && cancellationOf(caller) instanceof Cancellation cancellation
                        && !cancellation.equals(madeUnder)) {
                    connection.noteCancelledStatement();
                }
                yield connection.watch(caller, CallKind.HOUSEKEEPING, null, madeUnder, call::proceed);
            }
            default -> call.proceed();
        };
    }

    /** If a write is refused, the driver would keep the connection for the copy, and a close would commit a part. */
    private @Nullable Object write(DriverCall call, @Nullable Caller caller) throws Throwable {
        try {
            return connection.watch(caller, CallKind.READ, null, madeUnder, call::proceed);
        } catch (SQLException failure) {
            if (failure.getCause() instanceof TaskCancelledException && target instanceof CopyIn rows
                    && rows.isActive()) {
                ((CopyIn) proxy()).cancelCopy();
            }
            throw failure;
        }
    }

    /** If a read is refused, the driver would leave the rest of the rows in the socket, for the next statement. */
    private @Nullable Object read(DriverCall call, @Nullable Caller caller) throws Throwable {
        try {
            return connection.watch(caller, CallKind.READ, null, madeUnder, call::proceed);
        } catch (SQLException failure) {
            if (failure.getCause() instanceof TaskCancelledException && target instanceof CopyOut rows) {
                connection.watch(caller, CallKind.DISCARD, null, null, () -> {
                    while (rows.readFromCopy() != null) {
                        // The cancel ends this, with the server's error.
                    }
                    return null;
                });
            }
            throw failure;
        }
    }
}
