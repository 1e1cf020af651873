package dev.coppice.autoconfigure.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.springframework.util.ClassUtils;

/**
 * Opens a PostgreSQL transaction ahead of its first statement. Left alone, pgjdbc sends {@code BEGIN} and that
 * statement together. A cancel can then hit the {@code BEGIN}, after which the server runs the statement and commits.
 */
final class PostgresBegin {

    private static final boolean DRIVER_PRESENT =
            ClassUtils.isPresent("org.postgresql.core.BaseConnection", PostgresBegin.class.getClassLoader());

    private PostgresBegin() {}

    static void sendIfDue(Connection connection) throws SQLException {
        if (DRIVER_PRESENT && !connection.getAutoCommit() && Driver.isBehind(connection)) {
            Driver.begin(connection);
        }
    }

    /** Loaded only where pgjdbc is. */
    private static final class Driver {

        static boolean isBehind(Connection connection) {
            try {
                return connection.isWrapperFor(BaseConnection.class);
            } catch (SQLException | AbstractMethodError anotherDriver) {
                return false; // jTDS, for one, does not implement the question.
            }
        }

        /** An ordinary statement would do, but {@code autosave} gives it a savepoint, which bars SET TRANSACTION. */
        static void begin(Connection connection) throws SQLException {
            BaseConnection postgres = connection.unwrap(BaseConnection.class);
            if (postgres.getTransactionState() == TransactionState.IDLE && !postgres.hintReadOnly()) {
                postgres.execSQLUpdate("BEGIN");
            }
        }
    }
}
