package dev.coppice.autoconfigure.jdbc;

import static dev.coppice.internal.InvalidSettingException.checkRange;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;

import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.internal.tree.Mark;
import dev.coppice.internal.tree.Node;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The {@code coppice.jdbc} times, in nanoseconds. */
record Patience(long grace, long cancelTimeout) {

    /** The SQL state of a cancelled statement, which Spring translates to its {@code QueryTimeoutException}. */
    private static final String CANCELLED = "57014";

    static Patience of(CoppiceProperties.Jdbc settings) {
        return new Patience(
                checkRange("coppice.jdbc.grace", settings.grace(), Duration.ZERO, ofHours(1)),
                checkRange(
                        "coppice.jdbc.cancel-timeout", settings.cancelTimeout(), ofMillis(10), ofHours(1)));
    }

    long graceLeft(Mark mark) {
        return grace - (System.nanoTime() - mark.at());
    }

    /** How long work that starts now may go on once it is cancelled; throws if it may not start at all. */
    long admit(Node node) throws SQLException {
        Mark mark = node.mark();
        long left = mark == null ? 0 : graceLeft(mark);
        if (mark != null && left <= 0) {
            throw refusal("JDBC work was refused, because its task is cancelled. Run cleanup in Tasks.shield, or raise "
                    + "coppice.jdbc.grace.", node);
        }
        return left;
    }

    static SQLException refusal(String message, @Nullable Node node) {
        Mark mark = node == null ? null : node.mark();
        return new SQLException(message, CANCELLED, node == null || mark == null ? null : node.cancellation(mark));
    }
}
