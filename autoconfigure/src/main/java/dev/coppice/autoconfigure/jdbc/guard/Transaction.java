package dev.coppice.autoconfigure.jdbc.guard;

import dev.coppice.autoconfigure.jdbc.call.JdbcTimeouts;
import dev.coppice.snapshot.Finding;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/**
 * The state of one connection's transaction, and whether it may commit. A write is an effect when it is committed: at
 * once in auto-commit, or else with its transaction.
 */
final class Transaction {

    private static final boolean SPRING_TX = ClassUtils.isPresent(
            "org.springframework.transaction.support.TransactionSynchronizationManager",
            Transaction.class.getClassLoader());

    /** Whether one may be open. With auto-commit on, it means nothing. */
    private boolean begun;
    /** The cancellation that had already happened when it began. */
    private @Nullable Cancellation begunUnder;
    private boolean written;
    private boolean writesAtOnce;
    /** The first shield that it has written in. */
    private @Nullable Caller shield;
    /** Whether one of its statements was cancelled. PostgreSQL would answer a commit with a silent rollback. */
    private boolean broken;
    /** Whether the last one has committed, and nothing has begun another by name. */
    private boolean committed;
    /** Whether it began in the callbacks of Spring's commit, and so is committed when Spring restores auto-commit. */
    private boolean inCallbacks;
    /** Whether the application has the driver's connection, on which it may write unseen until the loan ends. */
    private boolean exposed;

    /** The connection has been borrowed, auto-commit has been turned off, or a statement is about to run. */
    void begin(@Nullable Caller caller) {
        if (!begun) {
            inCallbacks = committed && SPRING_TX && TransactionSynchronizationManager.isActualTransactionActive();
            begun = true;
            begunUnder = JdbcTimeouts.cancellationOf(caller);
        }
    }

    /** A statement that only reads is about to run. */
    void beforeRead() {
        writesAtOnce = false;
    }

    /** Returns true unless the running statement commits a write by itself, and so must be reported as it ended. */
    boolean canBeUndone() {
        return !writesAtOnce;
    }

    /** A statement that may write is about to run. */
    void beforeWrite(@Nullable Caller caller, boolean autoCommit) throws SQLException {
        writesAtOnce = autoCommit;
        if (autoCommit) {
            beginEffect(caller, "SQL in auto-commit");
            return;
        }
        written = true;
        if (caller != null && shield == null) {
            shield = caller.shield();
        }
    }

    /** The application is about to get the driver's connection. */
    void expose(@Nullable Caller caller, boolean autoCommit) throws SQLException {
        exposed = true;
        if (autoCommit) {
            beginEffect(caller, "the use of a driver's own connection");
        }
    }

    /** A lazy connection has begun this before it had a target. That one sees it begin later, perhaps as cleanup. */
    void handOverTo(Transaction target) {
        if (begun && begunUnder == null) {
            target.begunUnder = null;
        }
    }

    void noteCancelledStatement() {
        broken = true;
    }

    void noteRollbackToSavepoint() {
        broken = false;
    }

    boolean mayBeOpen() {
        return begun || exposed;
    }

    /**
     * Returns true if it may commit. That then counts as an effect, unless it has only read.
     *
     * @param byAutoCommit whether turning auto-commit on is what commits it
     */
    boolean tryCommit(@Nullable Caller caller, JdbcTimeouts timeouts, boolean byAutoCommit) {
        if (begun && (broken || (!(byAutoCommit && inCallbacks) && timeouts.forbidsCommit(caller, begunUnder)))) {
            return false;
        }
        try {
            if (written || (exposed && (begun || !byAutoCommit))) {
                beginEffect(caller, "a commit");
            }
            return true;
        } catch (SQLException justCancelled) {
            return false;
        }
    }

    private static void beginEffect(@Nullable Caller caller, String effect) throws SQLException {
        if (caller != null) {
            JdbcTimeouts.refuseIfJustCut(caller);
            caller.noteEffect(effect);
        }
    }

    /** A write in a shield was meant to last. If its transaction ends outside, a cancellation would roll it back. */
    void reportIfOutsideItsShield(@Nullable Caller caller) {
        if (shield != null && caller != null && caller.shield() == null) {
            caller.report(new Finding(Finding.Type.SHIELD_IN_TRANSACTION, shield.path(),
                    "It wrote in a transaction that ended outside it. A cancellation rolls that back, shield or not.",
                    "Put the shield around the whole transaction, or begin one inside it with REQUIRES_NEW."));
        }
    }

    void end(boolean byCommit) {
        begun = false;
        begunUnder = null;
        written = false;
        shield = null;
        broken = false;
        committed = byCommit;
    }
}
