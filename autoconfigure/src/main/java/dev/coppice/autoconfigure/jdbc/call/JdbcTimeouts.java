package dev.coppice.autoconfigure.jdbc.call;

import dev.coppice.TaskCancelledException;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The cancel timeout, in nanoseconds, and what the runtime's grace allows the calling thread. */
public record JdbcTimeouts(long cancelTimeout) {

    /** The SQL state of a cancelled statement, which Spring translates to its {@code QueryTimeoutException}. */
    private static final String CANCELLED = "57014";

    /** How long a call that starts now may go on once it is cancelled, if its grace is at most {@code most}. */
    public long graceLeft(Caller caller, long most) {
        if (!(caller.cancellation() instanceof Cancellation cancellation)) {
            return 0;
        }
        long grace = Math.min(most, cancellation.grace().toNanos());
        return Math.max(0, grace - cancellation.graceUsed().toNanos());
    }

    /** As {@link #graceLeft}, but it throws for a cancelled caller that has none. */
    public long admit(Caller caller, long most) throws SQLException {
        if (caller.cancellation() == null) {
            return 0;
        }
        long left = graceLeft(caller, most);
        if (left == 0) {
            throw refusal("JDBC work was refused, because its task is cancelled. Run cleanup in Tasks.shield, or raise "
                    + "coppice.tasks.grace.", caller);
        }
        return left;
    }

    /** Whether a transaction must roll back: it was cancelled after it began, or is cleanup that has taken too long. */
    public boolean forbidsCommit(@Nullable Caller caller, @Nullable Cancellation begunUnder) {
        return caller != null && caller.cancellation() instanceof Cancellation cancellation
                && (!cancellation.equals(begunUnder) || graceLeft(caller, Long.MAX_VALUE) == 0);
    }

    public static @Nullable Cancellation cancellationOf(@Nullable Caller caller) {
        return caller == null ? null : caller.cancellation();
    }

    public static void refuseIfJustCut(@Nullable Caller caller) throws SQLException {
        try {
            if (caller != null) {
                caller.throwIfJustCut();
            }
        } catch (TaskCancelledException cut) {
            throw new SQLException("The request was cancelled, and nothing of it is committed.", CANCELLED, cut);
        }
    }

    public static SQLException refusal(String message, @Nullable Caller caller) {
        Cancellation cancellation = cancellationOf(caller);
        return new SQLException(message, CANCELLED, cancellation == null ? null : cancellation.asException());
    }
}
