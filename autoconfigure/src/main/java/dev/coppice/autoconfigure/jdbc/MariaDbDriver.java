package dev.coppice.autoconfigure.jdbc;

import java.io.IOException;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.client.impl.StandardClient;
import org.springframework.beans.DirectFieldAccessor;

/** MariaDB's Connector/J. Loaded only where that is. */
final class MariaDbDriver extends Driver {

    private static final long FOR_A_BATCH = TimeUnit.MILLISECONDS.toNanos(250);

    private final org.mariadb.jdbc.Connection maria;

    private MariaDbDriver(Connection connection) throws SQLException {
        super(connection);
        this.maria = connection.unwrap(org.mariadb.jdbc.Connection.class);
    }

    static @Nullable Driver behind(Connection connection) throws SQLException {
        return connection.isWrapperFor(org.mariadb.jdbc.Connection.class) ? new MariaDbDriver(connection) : null;
    }

    /** A statement refuses its own cancel once it has begun to close, which is when it drains a streaming result. */
    @Override
    void cancel(@Nullable Statement statement, CallKind kind) throws SQLException {
        maria.cancelCurrentQuery();
    }

    /** A cancel stops one statement of a batch, and the next begins. */
    @Override
    long worthWaitingFor(CallKind kind) {
        return kind == CallKind.BATCH ? FOR_A_BATCH : Long.MAX_VALUE;
    }

    @Override
    boolean readsWholeRows() {
        return true;
    }

    /** They are in memory. */
    @Override
    boolean goesUnguarded(Object value) {
        return true;
    }

    /** The abort asks the server first, and then reads from the socket, behind the call that is stuck in it. */
    @Override
    void disconnect() throws IOException {
        if (maria.getClient() instanceof StandardClient client
                && new DirectFieldAccessor(client).getPropertyValue("socket") instanceof Socket socket) {
            socket.close();
        }
    }
}
