package dev.coppice.autoconfigure.jdbc;

import dev.coppice.snapshot.Finding;
import dev.coppice.spi.Caller;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * What follows from one connection's writes. One is an effect when it is committed: at once in auto-commit, or else
 * with its transaction. And a write in a shield is a finding if its transaction ends outside: it was meant to last, but
 * a cancellation would roll it back with the rest.
 */
final class Writes {

    private static final String SELECT = "select";

    private @Nullable Caller shield;
    private boolean uncommitted;

    /** Anything that does not start with {@code select} is taken for a write. */
    static boolean mayWrite(@Nullable String sql) {
        return sql == null || !sql.stripLeading().regionMatches(true, 0, SELECT, 0, SELECT.length());
    }

    /** A statement that may write is about to run. */
    void beforeWrite(@Nullable Caller caller, Connection connection) throws SQLException {
        if (connection.getAutoCommit()) {
            beginEffect(caller, "SQL in auto-commit");
            return;
        }
        uncommitted = true;
        if (caller != null && shield == null) {
            shield = caller.shield();
        }
    }

    /** The transaction is about to commit. One that has only read has no effect. */
    void beforeCommit(@Nullable Caller caller) throws SQLException {
        if (uncommitted) {
            beginEffect(caller, "a commit");
        }
    }

    private static void beginEffect(@Nullable Caller caller, String effect) throws SQLException {
        if (caller != null) {
            JdbcTimeouts.refuseIfJustCut(caller);
            caller.noteEffect(effect);
        }
    }

    /** The transaction is committed or rolled back by {@code caller}. */
    void noteEnd(@Nullable Caller caller) {
        if (shield != null && caller != null && caller.shield() == null) {
            caller.report(new Finding(Finding.Type.SHIELD_IN_TRANSACTION, shield.path(),
                    "It wrote in a transaction that ended outside it. A cancellation rolls that back, shield or not.",
                    "Put the shield around the whole transaction, or begin one inside it with REQUIRES_NEW."));
        }
    }

    void forget() {
        uncommitted = false;
        shield = null;
    }
}
