package dev.coppice.autoconfigure.jdbc;

import static dev.coppice.internal.InvalidSettingException.checkRange;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;

import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.tree.Mark;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.util.Nanos;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The {@code coppice.jdbc} times, in nanoseconds, and what they allow the calling thread.
 *
 * @param ownGrace null where the runtime's grace applies
 */
record JdbcTimeouts(@Nullable Long ownGrace, long cancelTimeout) {

    /** The SQL state of a cancelled statement, which Spring translates to its {@code QueryTimeoutException}. */
    private static final String CANCELLED = "57014";

    static JdbcTimeouts of(CoppiceProperties.Jdbc settings) {
        Duration grace = settings.grace();
        return new JdbcTimeouts(
                grace == null ? null : checkRange("coppice.jdbc.grace", grace, Duration.ZERO, ofHours(1)),
                checkRange("coppice.jdbc.cancel-timeout", settings.cancelTimeout(), ofMillis(10), ofHours(1)));
    }

    /** How long a call that starts now may go on once it is cancelled, if its grace is at most {@code most}. */
    long graceLeft(Node node, long most) {
        if (!node.isCancelled()) {
            return 0;
        }
        long grace = Math.min(most, ownGrace == null ? node.forest().grace : ownGrace);
        return Math.max(0, grace - ThreadState.current().graceUsed());
    }

    /** As {@link #graceLeft}, but it throws for a cancelled caller that has none. */
    long admit(Node node, long most) throws SQLException {
        if (!node.isCancelled()) {
            return 0;
        }
        long left = graceLeft(node, most);
        if (left == 0) {
            throw refusal("JDBC work was refused, because its task is cancelled. Run cleanup in Tasks.shield, or raise "
                    + "coppice.tasks.grace.", node);
        }
        return left;
    }

    /** Whether a transaction must roll back: it was cancelled after it began, or is cleanup that has taken too long. */
    boolean forbidsCommit(@Nullable Node node, @Nullable Mark begunUnder) {
        return node != null && node.mark() instanceof Mark mark
                && (!mark.equals(begunUnder) || graceLeft(node, Nanos.FOREVER) == 0);
    }

    static SQLException refusal(String message, @Nullable Node node) {
        boolean cancelled = node != null && node.isCancelled();
        return new SQLException(message, CANCELLED, cancelled ? ThreadState.current().cancellation() : null);
    }
}
