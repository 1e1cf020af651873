package dev.coppice.autoconfigure.jdbc.dialect;

import dev.coppice.Tasks;
import dev.coppice.autoconfigure.jdbc.call.CallKind;
import dev.coppice.spi.Caller;
import java.lang.invoke.VarHandle;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.jdbc.JdbcPreparedStatement;
import org.h2.jdbc.JdbcStatement;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;

/**
 * An embedded H2. Loaded only where that is. Its cancel ends neither a batch nor the wait for a lock, its abort does
 * nothing, and an interrupt can close its file.
 */
final class H2Dialect extends Dialect {

    /** So that a wait for a lock ends just after the deadline, not just before. */
    private static final int SLACK_MILLIS = 20;
    private static final int UNCHANGED = -1;

    private final SessionLocal session;
    private int usualLockTimeout = UNCHANGED;
    private int shortLockTimeout;

    private H2Dialect(SessionLocal session) {
        this.session = session;
    }

    /** Returns one for this loan alone, or the generic dialect for a connection to a server. */
    static Dialect behind(Connection connection) throws SQLException {
        return connection.unwrap(JdbcConnection.class).getSession() instanceof SessionLocal session
                ? new H2Dialect(session) : GENERIC;
    }

    /** Asking for the time that a call may take costs a stack trace, so it first looks at the deadline. */
    @Override
    public void beforeExecuting(Caller caller, long grace) {
        if (grace > 0) {
            shortenLockTimeout(TimeUnit.NANOSECONDS.toMillis(grace) + SLACK_MILLIS);
        } else if (Tasks.remaining().filter(left -> left.toMillis() < session.getLockTimeout()).isPresent()) {
            caller.timeForCall(false).ifPresent(time -> shortenLockTimeout(time.toMillis() + SLACK_MILLIS));
        }
    }

    private synchronized void shortenLockTimeout(long millis) {
        if (millis < session.getLockTimeout()) {
            usualLockTimeout = usualLockTimeout == UNCHANGED ? session.getLockTimeout() : usualLockTimeout;
            shortLockTimeout = (int) millis;
            session.setLockTimeout(shortLockTimeout);
        }
    }

    /** A statement's own cancel stays with the cached command until that next looks, perhaps for another caller. */
    @Override
    public void cancel(Connection connection, @Nullable Statement statement, CallKind kind) throws SQLException {
        session.cancel();
        shortenLockTimeout(1); // H2 waits a second time before it gives up.
        if (kind == CallKind.BATCH && statement != null) {
            spoilBatch(statement.unwrap(JdbcStatement.class));
        }
    }

    /**
     * A null item fails. That ends a prepared batch; a plain one goes on, slowly, so its other items become empty
     * statements. The last item goes first, so that a batch which skips any cannot pass for a success.
     */
    @SuppressWarnings("unchecked")
    private static void spoilBatch(JdbcStatement statement) {
        boolean prepared = statement instanceof JdbcPreparedStatement;
        String field = prepared ? "batchParameters" : "batchCommands";
        if (new DirectFieldAccessor(statement).getPropertyValue(field) instanceof List<?> items && !items.isEmpty()) {
            items.set(items.size() - 1, null);
            VarHandle.fullFence();
            Collections.fill((List<@Nullable Object>) items.subList(0, items.size() - 1), prepared ? null : "");
        }
    }

    @Override
    public synchronized void afterCall(
            Connection connection, @Nullable Statement statement, CallKind kind, boolean cancelled)
            throws SQLException {
        if (usualLockTimeout != UNCHANGED && session.getLockTimeout() == shortLockTimeout) {
            session.setLockTimeout(usualLockTimeout); // Unless the statement itself has set it.
        }
        usualLockTimeout = UNCHANGED;
        if (!cancelled || session.isClosed()) {
            return;
        }
        session.setQueryTimeout(session.getQueryTimeout()); // This forgets a cancel that nothing has seen.
        if (kind == CallKind.BATCH && statement != null) {
            statement.clearBatch();
            if (connection.getAutoCommit()) {
                connection.rollback(); // H2 commits a prepared batch with its last item.
            }
        }
    }
}
