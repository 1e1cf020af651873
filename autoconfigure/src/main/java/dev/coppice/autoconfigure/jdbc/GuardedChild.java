package dev.coppice.autoconfigure.jdbc;

import dev.coppice.internal.tree.Activity;
import dev.coppice.internal.tree.Hook;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.Strand;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A statement, result set or metadata object. Calls that make the server work can be cancelled. */
final class GuardedChild extends Guarded<Object> {

    private static final Activity SQL = () -> "sql";

    private final GuardedConnection connection;
    private final @Nullable GuardedChild statement;

    private GuardedChild(Object target, GuardedConnection connection, @Nullable GuardedChild maker) {
        super(target);
        this.connection = connection;
        this.statement = target instanceof Statement ? this : maker;
    }

    /** Makes the call, and guards its result if that leads back to the connection. */
    static @Nullable Object guard(Call call, GuardedConnection connection, @Nullable GuardedChild statement)
            throws Throwable {
        Object result = call.proceed();
        if (result == null || call.wantsRawResult()) {
            return result;
        }
        if (result instanceof Connection && call.name().equals("getConnection")) {
            return connection.proxy();
        }
        if (statement != null && call.name().equals("getStatement")) {
            return statement.proxy();
        }
        boolean leadsBack =
                result instanceof Statement || result instanceof ResultSet || result instanceof DatabaseMetaData;
        return leadsBack ? new GuardedChild(result, connection, statement).proxy() : result;
    }

    @Override
    @Nullable Object handle(Call call, @Nullable Node node) throws Throwable {
        boolean executes = call.name().startsWith("execute");
        if (executes) {
            connection.noteWork(node);
        }
        if (node == null || statement == null
                || !(executes || call.name().equals("next") || call.name().equals("getMoreResults"))) {
            return guard(call, connection, statement);
        }
        Execution execution = new Execution(
                (Statement) statement.target, connection.target, connection.patience, connection.patience.admit(node));
        Strand strand = Strand.current();
        Activity outer = strand.announce(SQL);
        try {
            return Hook.<@Nullable Object, Throwable>around(execution::stop, () -> {
                try {
                    if (executes) {
                        PostgresBegin.sendIfDue(connection.target);
                    }
                    return guard(call, connection, statement);
                } finally {
                    execution.end();
                }
            });
        } catch (SQLException failure) {
            if (execution.wasCancelled()) {
                connection.noteCancelledStatement();
            }
            throw failure;
        } finally {
            strand.announce(outer);
        }
    }
}
