package dev.coppice.autoconfigure.jdbc;

import dev.coppice.internal.tree.Mark;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.Strand;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a cancelled transaction from committing. It rolls back itself before it throws, because after a failed commit
 * Spring may skip the rollback, and then commit by restoring auto-commit.
 */
final class GuardedConnection extends Guarded<Connection> {

    final Patience patience;
    private final Strand borrower = Strand.current();
    private final AtomicBoolean returned = new AtomicBoolean();

    /** Whether a transaction may be open. With auto-commit on, it means nothing. */
    private boolean begun;
    /** The cancellation that had already happened when it began. */
    private @Nullable Mark begunUnder;
    /** Whether one of its statements was cancelled. PostgreSQL would answer a commit with a silent rollback. */
    private boolean broken;

    GuardedConnection(Connection target, Patience patience) {
        super(target);
        this.patience = patience;
        borrower.countConnections(1);
    }

    @Override
    @Nullable Object handle(Call call, @Nullable Node node) throws Throwable {
        return switch (call.name()) {
            case "commit" -> commit(call, node);
            case "setAutoCommit" -> setAutoCommit(call, node);
            case "rollback" -> rollback(call);
            case "close", "abort" -> giveBack(call);
            default -> GuardedChild.guard(call, this, null);
        };
    }

    private @Nullable Object commit(Call call, @Nullable Node node) throws Throwable {
        if (mustNotCommit(node) && !target.getAutoCommit()) {
            throw rollBackInstead(node);
        }
        Object result = call.proceed();
        endTransaction();
        return result;
    }

    private @Nullable Object setAutoCommit(Call call, @Nullable Node node) throws Throwable {
        boolean on = Boolean.TRUE.equals(call.firstArgument());
        if (on == target.getAutoCommit()) {
            return call.proceed();
        }
        SQLException refusal = on && mustNotCommit(node) ? rollBackInstead(node) : null;
        call.proceed();
        endTransaction();
        if (refusal != null) {
            throw refusal;
        }
        if (!on) {
            noteWork(node);
        }
        return null;
    }

    private @Nullable Object rollback(Call call) throws Throwable {
        Object result = call.proceed();
        broken = false;
        if (call.firstArgument() == null) {
            endTransaction();
        }
        return result;
    }

    private @Nullable Object giveBack(Call call) throws Throwable {
        if (returned.compareAndSet(false, true)) {
            borrower.countConnections(-1);
        }
        return call.proceed();
    }

    private boolean mustNotCommit(@Nullable Node node) {
        Mark mark = node == null ? null : node.mark();
        return begun && (broken || (mark != null && (!mark.equals(begunUnder) || patience.graceLeft(mark) <= 0)));
    }

    private SQLException rollBackInstead(@Nullable Node node) throws SQLException {
        target.rollback();
        endTransaction();
        return Patience.refusal("The transaction was rolled back, because it was cancelled before its commit.", node);
    }

    private void endTransaction() {
        begun = false;
        begunUnder = null;
        broken = false;
    }

    void noteWork(@Nullable Node node) {
        if (!begun) {
            begun = true;
            begunUnder = node == null ? null : node.mark();
        }
    }

    void noteCancelledStatement() {
        broken = true;
    }
}
