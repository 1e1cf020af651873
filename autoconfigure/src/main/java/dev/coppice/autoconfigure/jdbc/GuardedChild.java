package dev.coppice.autoconfigure.jdbc;

import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import java.io.Closeable;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Statement;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a connection hands out: a statement, a result set, its metadata, or a value that is read on demand. */
final class GuardedChild extends Guarded<Object> {

    private final GuardedConnection connection;
    private final @Nullable GuardedChild statement;
    private final boolean value;
    /** Whether it is a result that has all its rows, so that timing each would only cost. */
    private final boolean fetched;
    /** The cancellation that had already happened when this was made or, for a statement, last executed. */
    private @Nullable Cancellation madeUnder;
    private boolean batched;
    /** A statement's text and parameters, by which a repeat of it is recognised. */
    private @Nullable String sql;
    private @Nullable Map<Object, @Nullable Object> parameters;

    private GuardedChild(
            Object target, GuardedConnection connection, @Nullable GuardedChild maker,
            @Nullable Cancellation madeUnder) {
        super(target);
        this.connection = connection;
        this.statement = target instanceof Statement ? this : maker;
        this.value = isValue(target);
        this.fetched = target instanceof ResultSet rows && hasNoFetchSize(rows);
        this.madeUnder = madeUnder;
    }

    private static boolean hasNoFetchSize(ResultSet rows) {
        try {
            return rows.getFetchSize() == 0;
        } catch (SQLException | UnsupportedOperationException closedOrUnsupported) {
            return false;
        }
    }

    private static boolean isValue(Object result) {
        return result instanceof Blob || result instanceof Clob || result instanceof SQLXML || result instanceof Array;
    }

    /** Guards the result of a call, if using it can reach the database. */
    static @Nullable Object guard(
            @Nullable Object result, DriverCall call, GuardedConnection connection, @Nullable GuardedChild statement,
            @Nullable Cancellation madeUnder) throws Throwable {
        if (result == null || result instanceof String || result instanceof Number || result instanceof Boolean
                || call.name().equals("unwrap")) {
            return result;
        }
        if (result instanceof Connection && call.name().equals("getConnection")) {
            return connection.proxy();
        }
        if (statement != null && call.name().equals("getStatement")) {
            return statement.proxy();
        }
        Object guarded = result;
        if (result instanceof Statement || result instanceof ResultSet || result instanceof DatabaseMetaData
                || (isValue(result) && !connection.driver().goesUnguarded(result))) {
            GuardedChild child = new GuardedChild(result, connection, statement, madeUnder);
            child.sql = result instanceof Statement && call.firstArgument() instanceof String text ? text : null;
            guarded = child.front();
        } else if (result instanceof Closeable stream) {
            guarded = GuardedStreams.of(stream, connection, madeUnder);
        }
        return call.resultType().isInstance(guarded) ? guarded : result;
    }

    /** What the application gets. */
    private Object front() throws Throwable {
        return target instanceof ResultSet rows && connection.driver().readsWholeRows()
                ? QuickRowsClass.instance(rows, this, fetched ? Driver.ONE_BATCH : connection.driver().batchOf(rows))
                : proxy();
    }

    @Override
    @Nullable Object handle(DriverCall call, @Nullable Caller caller) throws Throwable {
        CallKind kind = kindOf(call);
        if (kind != null && kind.executes()) {
            beforeExecuting(call, kind, caller);
        } else if (sql != null && call.name().startsWith("set")) {
            parameters = call.addParameterTo(parameters);
        }
        Statement own = statement == null ? null : (Statement) statement.target;
        boolean timed = !fetched || kind != CallKind.READ;
        try {
            Object result = kind == null
                    ? call.proceed() : connection.watch(caller, kind, own, madeUnder, timed, () -> {
                        batched &= kind != CallKind.BATCH;
                        return call.proceed();
                    });
            return guard(result, call, connection, statement, madeUnder);
        } catch (SQLException failure) {
            if (statement != null && madeUnder == null && cancellationOf(caller) instanceof Cancellation cut) {
                cut.noteCut(statement.identity());
                failure.addSuppressed(cut.asException()); // The driver's own does not say why.
            }
            throw failure;
        }
    }

    private void beforeExecuting(DriverCall call, CallKind kind, @Nullable Caller caller) throws SQLException {
        if (call.firstArgument() instanceof String text) {
            sql = text;
        }
        madeUnder = cancellationOf(caller);
        if (madeUnder != null && madeUnder.hasCut(identity())) {
            throw JdbcTimeouts.refusal("The statement was refused, because it has just been cancelled.", caller);
        }
        if (kind == CallKind.BATCH || Writes.mayWrite(sql)) {
            connection.writes.beforeWrite(caller, connection.target);
            madeUnder = madeUnder == null ? null : cancellationOf(caller); // An effect can lift it.
        }
    }

    private List<@Nullable Object> identity() {
        return Arrays.asList(sql, parameters == null ? null : new HashMap<>(parameters));
    }

    /** Null for a call that does not wait for the server. */
    private @Nullable CallKind kindOf(DriverCall call) {
        return switch (call.name()) {
            case "execute", "executeQuery", "executeUpdate", "executeLargeUpdate", "insertRow", "updateRow",
                    "deleteRow" -> CallKind.QUERY;
            case "executeBatch", "executeLargeBatch" -> batched ? CallKind.BATCH : null;
            case "addBatch", "clearBatch" -> {
                batched = call.name().equals("addBatch");
                yield null;
            }
            case "next", "previous", "absolute", "relative", "last", "afterLast", "isLast", "refreshRow",
                    "getMoreResults" -> CallKind.READ;
            case "close", "free" -> CallKind.DISCARD;
            default -> value || (statement == null && call.resultType() == ResultSet.class) ? CallKind.READ : null;
        };
    }
}
