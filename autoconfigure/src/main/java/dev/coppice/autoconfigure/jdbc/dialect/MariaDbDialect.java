package dev.coppice.autoconfigure.jdbc.dialect;

import dev.coppice.autoconfigure.jdbc.call.CallKind;
import java.io.IOException;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.client.impl.StandardClient;
import org.springframework.beans.DirectFieldAccessor;

/** MariaDB's Connector/J. Loaded only where that is. */
final class MariaDbDialect extends Dialect {

    static final Dialect INSTANCE = new MariaDbDialect();

    /** A statement refuses its own cancel once it has begun to close, which is when it drains a streaming result. */
    @Override
    public void cancel(Connection connection, @Nullable Statement statement, CallKind kind) throws SQLException {
        connection.unwrap(org.mariadb.jdbc.Connection.class).cancelCurrentQuery();
    }

    /** A cancel stops one statement of a batch, and the next begins. */
    @Override
    public long worthWaitingFor(CallKind kind) {
        return kind == CallKind.BATCH ? BRIEFLY : Long.MAX_VALUE;
    }

    /** The abort asks the server first, and then reads from the socket, behind the call that is stuck in it. */
    @Override
    public void disconnect(Connection connection) throws IOException, SQLException {
        if (connection.unwrap(org.mariadb.jdbc.Connection.class).getClient() instanceof StandardClient client
                && new DirectFieldAccessor(client).getPropertyValue("socket") instanceof Socket socket) {
            socket.close();
        }
    }

    @Override
    public boolean buffersResults() {
        return true;
    }
}
