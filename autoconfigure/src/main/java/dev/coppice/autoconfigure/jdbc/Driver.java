package dev.coppice.autoconfigure.jdbc;

import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** What differs between drivers, for one borrowed connection. This class itself relies on JDBC alone. */
class Driver {

    static final String POSTGRES_CLASS = "org.postgresql.core.BaseConnection";
    static final String MARIADB_CLASS = "org.mariadb.jdbc.Connection";
    static final String H2_CLASS = "org.h2.engine.SessionLocal";

    /** In place of a result's batch size: it is not known, or there is nothing more to fetch. */
    static final int NO_BATCH = 0;
    static final int ONE_BATCH = -1;

    private static final boolean POSTGRES = isPresent(POSTGRES_CLASS);
    private static final boolean MARIADB = isPresent(MARIADB_CLASS);
    private static final boolean H2 = isPresent(H2_CLASS);

    final Connection connection;

    Driver(Connection connection) {
        this.connection = connection;
    }

    static Driver of(Connection connection) {
        try {
            Driver known = POSTGRES ? PostgresDriver.behind(connection) : null;
            known = known == null && MARIADB ? MariaDbDriver.behind(connection) : known;
            known = known == null && H2 ? H2Driver.behind(connection) : known;
            return known == null ? new Driver(connection) : known;
        } catch (SQLException | AbstractMethodError cannotSay) {
            return new Driver(connection); // It is closed, or does not implement the question, as jTDS does not.
        }
    }

    private static boolean isPresent(String type) {
        return ClassUtils.isPresent(type, Driver.class.getClassLoader());
    }

    /** Prepares for a statement that will be cancelled in {@code nanos} at the latest. On the caller's thread. */
    void beforeExecuting(LongSupplier nanos) throws SQLException {}

    /** Tidies up after any call, once no cancel can come. On the caller's thread. */
    void afterCall(@Nullable Statement statement, CallKind kind, boolean cancelled) throws SQLException {}

    /** Asks the server to stop what it is doing. It may be repeated. */
    void cancel(@Nullable Statement statement, CallKind kind) throws SQLException {
        if (statement != null) {
            statement.cancel();
        }
    }

    /** After how many nanoseconds of cancelling there is no more hope, if that is before the timeout. */
    long worthWaitingFor(CallKind kind) {
        return Long.MAX_VALUE;
    }

    final void abort() throws SQLException {
        connection.abort(Runnable::run);
    }

    /** Ends a call for which even the abort hangs. */
    void disconnect() throws IOException {}

    /** Whether a result's current row is in memory, as is a whole result that has no fetch size. */
    boolean readsWholeRows() {
        return false;
    }

    /** How many rows such a result gets at a time, if it has a fetch size and for as long as that stays. */
    int batchOf(ResultSet rows) {
        return NO_BATCH;
    }

    /** Whether a value needs no proxy, or must keep its class, as Oracle's must because applications cast them. */
    boolean goesUnguarded(Object value) {
        return value.getClass().getName().startsWith("oracle.");
    }

    /** What to give a caller who has unwrapped the connection to {@code type}, and would get {@code raw}. */
    Object expose(Object raw, Class<?> type, GuardedConnection guard) throws SQLException {
        return raw;
    }
}
