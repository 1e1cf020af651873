package dev.coppice.autoconfigure.jdbc.dialect;

import dev.coppice.autoconfigure.jdbc.call.CallKind;
import dev.coppice.autoconfigure.jdbc.call.DriverCalls;
import dev.coppice.spi.Caller;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * What differs between drivers. This class itself relies on JDBC alone. A wrapper may switch the physical connection
 * during a loan, so a dialect unwraps the connection each time that it needs it.
 */
public class Dialect {

    public static final Dialect GENERIC = new Dialect();

    /** In place of a result's fetch size, if that does not say when it goes to the server. */
    public static final int UNKNOWN = -1;

    /** For a call that a cancel is unlikely to end. */
    static final long BRIEFLY = TimeUnit.MILLISECONDS.toNanos(250);

    private static final String POSTGRES_CLASS = "org.postgresql.core.BaseConnection";
    private static final String MARIADB_CLASS = "org.mariadb.jdbc.Connection";
    private static final String MYSQL_CLASS = "com.mysql.cj.jdbc.JdbcConnection";
    private static final String H2_CLASS = "org.h2.jdbc.JdbcConnection";

    /** The classes by which drivers are recognised. */
    public static final List<String> CLASSES = List.of(POSTGRES_CLASS, MARIADB_CLASS, MYSQL_CLASS, H2_CLASS);

    private static final @Nullable Class<?> POSTGRES = find(POSTGRES_CLASS);
    private static final @Nullable Class<?> MARIADB = find(MARIADB_CLASS);
    private static final @Nullable Class<?> MYSQL = find(MYSQL_CLASS);
    private static final @Nullable Class<?> H2 = find(H2_CLASS);

    Dialect() {}

    /** Asks the connection what it wraps. That makes a lazy one fetch its target, so it must have done so already. */
    public static Dialect of(Connection connection) {
        try {
            if (wraps(connection, POSTGRES)) {
                return PostgresDialect.INSTANCE;
            } else if (wraps(connection, MYSQL)) {
                return MySqlDialect.INSTANCE;
            } else if (wraps(connection, MARIADB)) {
                return MariaDbDialect.INSTANCE;
            }
            return wraps(connection, H2) ? H2Dialect.behind(connection) : GENERIC;
        } catch (SQLException | AbstractMethodError cannotSay) {
            return GENERIC; // It is closed, or does not implement the question, as jTDS does not.
        }
    }

    /** Returns true if {@code object} is the connection of a known driver, and not a wrapper. */
    public static boolean isPhysical(@Nullable Object object) {
        return Stream.of(POSTGRES, MYSQL, MARIADB, H2).anyMatch(type -> type != null && type.isInstance(object));
    }

    private static boolean wraps(Connection connection, @Nullable Class<?> type) throws SQLException {
        return type != null && connection.isWrapperFor(type);
    }

    private static @Nullable Class<?> find(String type) {
        ClassLoader loader = Dialect.class.getClassLoader();
        return ClassUtils.isPresent(type, loader) ? ClassUtils.resolveClassName(type, loader) : null;
    }

    /** Prepares for a statement, on the caller's thread. If it is cleanup, it may take {@code grace} nanoseconds. */
    public void beforeExecuting(Caller caller, long grace) {}

    /** Tidies up after any call, once no cancel can come. On the caller's thread. */
    public void afterCall(Connection connection, @Nullable Statement statement, CallKind kind, boolean cancelled)
            throws SQLException {}

    /** Returns false while a cancel would do harm. */
    public boolean mayCancel(Connection connection, CallKind kind) throws SQLException {
        return true;
    }

    /** Asks the server to stop what it is doing. It may be repeated. */
    public void cancel(Connection connection, @Nullable Statement statement, CallKind kind) throws SQLException {
        if (statement != null) {
            statement.cancel();
        }
    }

    /** Returns after how many nanoseconds of cancelling there is no more hope, if that is before the timeout. */
    public long worthWaitingFor(CallKind kind) {
        return Long.MAX_VALUE;
    }

    /** Ends a call for which even the abort hangs. */
    public void disconnect(Connection connection) throws IOException, SQLException {}

    /** Returns true if a cancelled statement may seem to succeed, with a wrong result. */
    public boolean mayHideACancel() {
        return false;
    }

    /** Returns true if the driver reads a whole result into memory, unless it has a fetch size. */
    public boolean buffersResults() {
        return false;
    }

    /** Returns how many rows a result with a fetch size gets at a time, or {@link #UNKNOWN}. */
    public int rowsPerFetch(ResultSet rows) {
        return UNKNOWN;
    }

    /** Returns true if {@code SET LOCAL} and {@code LOCK} end with their transaction. */
    public boolean hasTransactionalSettings() {
        return false;
    }

    /** Returns what to give a caller who has unwrapped the connection to {@code type}, and would get {@code raw}. */
    public Object expose(Object raw, Class<?> type, DriverCalls guard) throws SQLException {
        return raw;
    }
}
